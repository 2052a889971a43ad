import { HookhaulError } from "@/lib/contract/errors";

const MAX_LENGTH = 2000;

/** Text from another system can be of any length, and may hold a NUL, which Postgres cannot store. */
export const storableText = (text: string) =>
  text.slice(0, MAX_LENGTH).replaceAll("\0", "\ufffd").toWellFormed();

/** An error of a source's connection, for an admin to read. */
export function describeError(error: unknown): string {
  if (error instanceof HookhaulError && error.errors?.length === 1)
    return storableText(error.errors[0]!.message);
  // A host with several addresses fails with a code and no message.
  const { message, code } = (error ?? {}) as NodeJS.ErrnoException;
  return storableText(message || String(code ?? error));
}
