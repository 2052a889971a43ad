import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { StartupError } from "@/lib/platform/process/startup-error";
import { AS_SERVER } from "./account";

export interface Server {
  url: string;
  pid: number;
  /** The server stops once every process that has this pipe open has exited, even by SIGKILL. */
  keepAlivePipe: Writable;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** The server's executable. */
  program: string;
  folder: string;
  port: number;
  password: string;
}

interface Launch {
  name: string;
  command: string[];
  url: string;
  stopSignal: "INT" | "TERM";
  logFile: string;
  /** Rejects until the server responds. */
  probe(): Promise<unknown>;
}

/** Runs the server, reports its pid, and signals it when standard input receives a line or closes. */
const WRAPPER_SCRIPT = `
signal=$1; shift
exec 4<&0
"$@" 3>&- 4<&- & server=$!
echo $server >&3; exec 3>&-
(read -r _ <&4; kill -s "$signal" $server; kill -s CONT $server) 2>/dev/null & watcher=$!
wait $server
kill $watcher 2>/dev/null`;

/** Long enough for Postgres to replay its log after a crash. */
const START_TIMEOUT_MS = 300_000;

export async function startServerProcess(launch: Launch): Promise<Server> {
  const log = openSync(launch.logFile, "a", 0o600);
  // Detached, so that Ctrl-C does not reach the server while workers still need it.
  const wrapper = spawn(
    "/bin/sh",
    ["-c", WRAPPER_SCRIPT, "hookhaul-wrapper", launch.stopSignal, ...launch.command],
    {
      ...AS_SERVER,
      detached: true,
      stdio: ["pipe", log, log, "pipe"],
    },
  );
  closeSync(log);
  const exited = once(wrapper, "exit");
  const keepAlivePipe = wrapper.stdin!.on("error", () => {});
  const [pid] = await once(wrapper.stdio[3] as Readable, "data");
  const stop = async () => {
    keepAlivePipe.end("\n");
    await exited;
  };

  const deadline = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      await launch.probe();
      return { url: launch.url, pid: Number(String(pid)), keepAlivePipe, exited, stop };
    } catch (error) {
      const ended = wrapper.exitCode !== null;
      if (ended || error instanceof StartupError || performance.now() > deadline) {
        await stop();
        const reason = ended ? lastLine(launch.logFile) : (error as Error).message;
        throw new StartupError(
          `The private ${launch.name} did not start (${reason}): see ${launch.logFile}.`,
        );
      }
      await sleep(25);
    }
  }
}

function lastLine(file: string): string | undefined {
  const lines = readFileSync(file, "utf8").trim().split("\n").slice(-3);
  return lines.findLast((line) => line.includes("FATAL")) ?? lines.at(-1);
}
