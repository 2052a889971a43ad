import { fork } from "node:child_process";
import { devNull } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import { SETTING_NAMES } from "@/lib/platform/config/settings";

/** Settings for a process. `undefined` unsets one that the harness would give. */
export type Env = Record<string, string | undefined>;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface HookhaulProcess {
  pid: number;
  /** Undefined for a worker that listens nowhere. */
  port: number | undefined;
  url: string | undefined;
  signal(signal: NodeJS.Signals): void;
  exited: Promise<Exit>;
  /** SIGTERM, which drains it. A frozen process is thawed first. */
  stop(): Promise<Exit>;
}

/** Keeps AWS clients away from the machine's own role and profiles. */
export const NO_AWS_IDENTITY = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
};

/** This process's environment without anything that could lead to real data or change a default. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !SETTING_NAMES.includes(name) && !/^(AWS_|HOOKHAUL_|PG|OTEL_|VITEST|npm_)/.test(name),
  );
  return { ...Object.fromEntries(inherited), ...NO_AWS_IDENTITY, NODE_ENV: "production" };
}

/** Forks a built process. If it ends before it serves, this rejects with what it wrote to standard error. */
export function startProcess(
  role: "web" | "worker",
  env: Env,
  onOutput: (text: string) => void,
  { bundle = join(PACKAGE_ROOT, "dist", `${role}.js`), discardLog = false, node = process.execPath } = {},
): Promise<HookhaulProcess> {
  const child = fork(bundle, {
    cwd: PACKAGE_ROOT,
    env: { ...cleanEnvironment(), ...env },
    execPath: node,
    execArgv: [],
    stdio: ["pipe", discardLog ? "ignore" : "pipe", "pipe", "ipc"],
  });
  let errors = "";
  child.stdout?.setEncoding("utf8").on("data", onOutput);
  child.stderr!.setEncoding("utf8").on("data", (text: string) => {
    errors += text;
    onOutput(text);
  });
  const exited = new Promise<Exit>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal })),
  );

  return new Promise((resolve, reject) => {
    void exited.then(({ code, signal }) =>
      reject(new Error(`${role} ended with ${code ?? signal}: ${errors}`)),
    );
    child.once("message", ({ port }: { port?: number }) =>
      resolve({
        pid: child.pid!,
        port,
        url: port ? `http://127.0.0.1:${port}` : undefined,
        signal: (signal) => void child.kill(signal),
        exited,
        stop() {
          child.kill("SIGCONT");
          child.kill("SIGTERM");
          return exited;
        },
      }),
    );
  });
}
