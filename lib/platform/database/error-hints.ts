import { StartupError } from "@/lib/platform/process/startup-error";
import { DatabaseUnavailableError, isUnavailable, sqlState } from "./errors";

const DISK_FULL = /^53100 |No space left on device/;
const NO_TLS = /does not support SSL/;

/** Each is matched against the error's code and message. */
const HINTS: [RegExp, string][] = [
  [DISK_FULL, "The database's disk is full. Free some space there, or enlarge the disk."],
  [/^53300 /, "Postgres has no connection left. Raise max_connections, or use PgBouncer."],
  [
    /^57P03 /,
    "Postgres is starting, stopping or recovering. If this continues, read its log: a full disk is a common cause.",
  ],
  [
    /^25006 /,
    "The database is read-only. Name the primary in DATABASE_URL, and check that its disk is not full.",
  ],
  [NO_TLS, "Turn on TLS at the server, or set sslmode=disable in DATABASE_URL."],
  [
    /no encryption|SSL required|connection is insecure/i,
    "The server may require TLS. Set sslmode=require in DATABASE_URL, or allow this client in pg_hba.conf.",
  ],
  [
    /requires a valid client certificate|certificate required/,
    "Add sslcert=<file> and sslkey=<file> to DATABASE_URL.",
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID /,
    "The server's certificate is for another host. Use that host name in DATABASE_URL, or set sslmode=verify-ca.",
  ],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID) /, "Renew the server's certificate, or correct this machine's clock."],
  [
    /^(\w*SELF_SIGNED|UNABLE_TO_)\w+ /,
    "The server's certificate is from an unknown authority. Add sslrootcert=<your provider's CA file> to DATABASE_URL, or use sslmode=require without sslrootcert.",
  ],
  [
    /^ERR_(O?SSL|TLS)_/,
    "Check sslmode, sslcert and sslkey in DATABASE_URL against the server's TLS settings.",
  ],
];

const textOf = (error: unknown) => `${sqlState(error)} ${(error as Error | undefined)?.message}`;

/** What the operator can do about an error of Postgres or of its TLS, if that is known. */
export function hintFor(error: unknown): string | undefined {
  const text = textOf(error instanceof DatabaseUnavailableError ? (error.cause ?? error) : error);
  return HINTS.find(([pattern]) => pattern.test(text))?.[1];
}

export const isDiskFull = (error: unknown) => DISK_FULL.test(textOf(error));

/** Whether the server might accept the connection if TLS were turned on, or off. */
export const isTlsChoiceRefused = (error: unknown) =>
  /^28000 |^ERR_SSL_|SSL required/.test(textOf(error)) || NO_TLS.test(textOf(error));

/** An outage or a full disk is for the operator to fix, so it needs no stack trace. Other errors are returned as they are. */
export function explainOutage(error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ENOSPC") return new StartupError(`The disk is full (${message}). Free some space.`);
  const isFromPostgres = isUnavailable(error) && !(error as NodeJS.ErrnoException).syscall;
  if (!isFromPostgres) return error;
  const reason = message.trim().split("\n").at(-1);
  return new StartupError(
    `Cannot use Postgres (${reason}). ${hintFor(error) ?? "Check that Postgres is running, and try again."}`,
  );
}
