import { fork } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import { StartupError } from "@/lib/platform/process/startup-error";
import { readableLogLine } from "./readable-log";

export type ProcessRole = "web" | "worker";

export interface Child {
  port: number | undefined;
  exited: Promise<unknown>;
  stop(): Promise<void>;
  kill(): void;
}

export const bundleOf = (role: ProcessRole) => join(PACKAGE_ROOT, "dist", `${role}.js`);

/**
 * Forks a process and waits until it is ready. The process inherits the private servers' keep-alive pipes, so that
 * the servers stay up while it drains even if the launcher was killed.
 */
export function startChild(
  role: ProcessRole,
  env: NodeJS.ProcessEnv,
  keepAlivePipes: Writable[],
): Promise<Child> {
  const child = fork(bundleOf(role), {
    env,
    execArgv: [],
    // Detached from the terminal's Ctrl-C, so that the launcher controls the shutdown order.
    detached: true,
    stdio: ["ignore", process.stdout.isTTY ? "pipe" : "inherit", "inherit", "ipc", ...keepAlivePipes],
  });
  if (child.stdout) createInterface(child.stdout).on("line", (line) => console.log(readableLogLine(line)));
  const exited = new Promise((resolve) => child.on("exit", resolve));

  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (code, signal) => {
      // With exit code 1, the process has already printed the cause.
      reject(
        new StartupError(code === 1 ? "" : `The ${role} process exited during startup (${signal ?? code}).`),
      );
    });
    child.once("message", ({ port }: { port?: number }) =>
      resolve({
        port,
        exited,
        async stop() {
          child.kill("SIGTERM");
          await exited;
        },
        kill: () => void child.kill("SIGKILL"),
      }),
    );
  });
}
