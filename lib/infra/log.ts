import pino, { type Logger } from "pino";

export type Log = Logger;

export function createLog(name: string, level: string): Log {
  // A slow reader of the log must not hold up deliveries, so lines are buffered, and past a limit dropped.
  const output = pino.destination({ sync: false, maxLength: 32 * 1024 * 1024 });
  return pino(
    {
      name,
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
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
    output,
  );
}
