import pino, { type Logger } from "pino";

export type Log = Logger;

const last = { ms: 0, text: "" };

/** A busy worker writes many lines in a millisecond, and formatting the time is a good part of each. */
function timestamp(): string {
  const now = Date.now();
  if (now !== last.ms) Object.assign(last, { ms: now, text: pino.stdTimeFunctions.isoTime() });
  return last.text;
}

/**
 * A slow reader of the log must not hold up deliveries, so lines are buffered, and past a limit dropped. They are
 * handed over once a turn, since the destination measures its whole buffer again for each write.
 */
function createOutput() {
  const destination = pino.destination({ sync: false, maxLength: 32 * 1024 * 1024 });
  const lines: string[] = [];
  const flush = () => lines.length > 0 && destination.write(lines.splice(0).join(""));
  process.prependListener("exit", flush);
  return { write: (line: string) => void (lines.push(line) === 1 && setImmediate(flush)) };
}

export function createLog(name: string, level: string): Log {
  return pino(
    {
      name,
      level,
      timestamp,
      formatters: { level: (label) => ({ level: label }) },
      // Drivers hang rows, commands and connection settings on their errors, so only these fields are written.
      serializers: {
        err: (error: NodeJS.ErrnoException) => ({
          message: error.message,
          code: error.code,
          stack: error.stack,
        }),
      },
    },
    createOutput(),
  );
}
