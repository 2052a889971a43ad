import { CommanderError } from "commander";
import { stripControlCharacters } from "@/cli/launcher/readable-log";
import { HookhaulError } from "@/lib/contract/errors";
import { explainOutage } from "@/lib/platform/database/error-hints";
import { StartupError } from "@/lib/platform/process/startup-error";
import { ApiError, ConnectionError } from "@/sdk/errors";

const EXIT = { failed: 1, misused: 2, unreachable: 3 };

export function exitOnStartupError(thrown: unknown): never {
  const error = explainOutage(thrown);
  if (!(error instanceof StartupError)) throw error;
  exit(EXIT.failed, error.message);
}

/** Unexpected errors are rethrown, so that their stack is printed. */
export function exitOnFailure(error: unknown): never {
  if (error instanceof CommanderError) exit(error.exitCode === 0 ? 0 : EXIT.misused);
  if (error instanceof ConnectionError) {
    exit(
      EXIT.unreachable,
      `${error.message}\nCheck that Hookhaul is running, and that HOOKHAUL_URL is its address.`,
    );
  }
  if (error instanceof ApiError) exit(error.status < 500 ? EXIT.failed : EXIT.unreachable, error.message);
  if (error instanceof HookhaulError) exit(EXIT.failed, error.message);
  exitOnStartupError(error);
}

function exit(code: number, message?: string): never {
  // A message may quote text from a file, a tenant or a receiver.
  if (message) console.error(message.split("\n").map(stripControlCharacters).join("\n"));
  process.exit(code);
}
