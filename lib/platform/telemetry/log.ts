import { hostname } from "node:os";
import pino, { type Logger } from "pino";

export type Log = Logger & {
  /**
   * As `info`, from members that are JSON already. It is for the line of each attempt, where `info` made an eighth of
   * a worker's garbage.
   */
  infoJson(members: string): void;
};

const FLUSH_DELAY_MS = 20;

const last = { ms: 0, text: "" };

/** A busy worker writes many lines in a millisecond, and formatting the time is a good part of each. */
function timestamp(): string {
  const now = Date.now();
  if (now !== last.ms) Object.assign(last, { ms: now, text: pino.stdTimeFunctions.isoTime() });
  return last.text;
}

/**
 * A slow reader of the log must not hold up deliveries, so lines are buffered, and past a limit dropped. They are
 * written in batches, since each write wakes a thread, and the destination measures its whole buffer again for it.
 */
function createOutput() {
  const destination = pino.destination({ sync: false, maxLength: 32 * 1024 * 1024 });
  const lines: string[] = [];
  const flush = () => lines.length > 0 && destination.write(lines.splice(0).join(""));
  process.prependListener("exit", flush);
  return { write: (line: string) => void (lines.push(line) === 1 && setTimeout(flush, FLUSH_DELAY_MS)) };
}

export function createLog(name: string, level: string): Log {
  const output = createOutput();
  const base = { pid: process.pid, hostname: hostname(), name };
  const baseJson = JSON.stringify(base).slice(1, -1);
  const log = pino(
    {
      base,
      level,
      timestamp,
      formatters: { level: (label) => ({ level: label }) },
      // Drivers attach rows, commands and connection settings to their errors, so only these fields are written.
      serializers: {
        err: (error: NodeJS.ErrnoException) => ({
          message: error.message,
          code: error.code,
          stack: error.stack,
        }),
      },
    },
    output,
  );
  const showsInfo = log.isLevelEnabled("info");
  return Object.assign(log, {
    infoJson(members: string) {
      if (showsInfo) output.write(`{"level":"info"${timestamp()},${baseJson},${members}}\n`);
    },
  });
}
