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
 * Forks a process and waits until it serves. It holds the private servers' lifelines too, so that
 * they outlast its drain even when the launcher has been killed.
 */
export function startChild(role: ProcessRole, env: NodeJS.ProcessEnv, lifelines: Writable[]): Promise<Child> {
  const child = fork(bundleOf(role), {
    env,
    execArgv: [],
    // Out of the terminal's reach, so that the launcher alone decides the order in which things stop.
    detached: true,
    stdio: ["ignore", process.stdout.isTTY ? "pipe" : "inherit", "inherit", "ipc", ...lifelines],
  });
  if (child.stdout) createInterface(child.stdout).on("line", (line) => console.log(readableLogLine(line)));
  const exited = new Promise((resolve) => child.on("exit", resolve));

  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (code, signal) => {
      // With status 1 it has given its own reason.
      reject(
        new StartupError(code === 1 ? "" : `The ${role} process ended at its start (${signal ?? code}).`),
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
