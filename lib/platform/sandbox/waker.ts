import { spawn, type ChildProcess } from "node:child_process";

const SCRIPT = "while read -r line; do pids=$line; done; kill -s CONT $pids";

/** A stopped process cannot notice that its parent was killed. This shell can, by the end of its input, and wakes it. */
export class Waker {
  private readonly pids = new Set<number>();
  private shell: ChildProcess | undefined;

  /** Whether it is safe to stop the process. */
  covers(pid: number): boolean {
    return this.shell?.pid !== undefined && this.pids.has(pid);
  }

  add(pid: number): void {
    if (this.covers(pid)) return;
    this.shell ??= this.start();
    this.pids.add(pid);
    this.tell();
  }

  remove(pid: number): void {
    this.pids.delete(pid);
    if (this.pids.size > 0) return this.tell();
    this.shell?.kill("SIGKILL");
    this.shell = undefined;
  }

  private tell(): void {
    this.shell?.stdin?.write(`${[...this.pids].join(" ")}\n`);
  }

  private start(): ChildProcess | undefined {
    try {
      const shell = spawn("/bin/sh", ["-c", SCRIPT, "hookhaul-waker"], {
        env: { NODE_ENV: "production" },
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      });
      const lose = () => this.shell === shell && (this.shell = undefined);
      shell.on("error", lose).on("exit", lose).stdin?.on("error", lose);
      return shell;
    } catch {
      // A machine that is out of memory makes it throw. The limits hold without rests.
      return undefined;
    }
  }
}
