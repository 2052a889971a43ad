export class DatabaseUnavailableError extends Error {
  override readonly name = "DatabaseUnavailableError";
}

interface DriverError {
  code?: string;
  message?: string;
  cause?: { kind?: string; originalCode?: string };
  meta?: { driverAdapterError?: DriverError };
}

/** pg's error as Prisma's adapter reports it: unwrapped for a failed COMMIT, and wrapped for a statement. */
function adapterCause(error: unknown): DriverError["cause"] {
  const { cause, meta } = (error ?? {}) as DriverError;
  return meta?.driverAdapterError?.cause ?? cause;
}

/** The SQLSTATE of an error from pg or Prisma, else its own code. */
export function sqlState(error: unknown): string | undefined {
  return adapterCause(error)?.originalCode ?? (error as DriverError | undefined)?.code;
}

export const UNIQUE_VIOLATION = "23505";
export const DEADLOCK = "40P01";
export const LOCK_NOT_AVAILABLE = "55P03";
export const INSUFFICIENT_PRIVILEGE = "42501";

const UNAVAILABLE_CODES = new RegExp(
  [
    "^(08|53|57|58)...$", // connection, resources, shutdown, disk
    "^(25006|25P03)$", // a standby after failover, a transaction left idle
    "^P(1001|1002|1008|1017|2024|2028|2037)$", // Prisma's names for the same
    "^E(CONN.*|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)$",
  ].join("|"),
);

/** The adapter drops a socket's error code, and raw SQL or a COMMIT gets none of Prisma's in its place. */
const UNAVAILABLE_KINDS = /^(ConnectionClosed|DatabaseNotReachable|SocketTimeout)$/;

/** pg gives these no code. */
const UNAVAILABLE_MESSAGES = /Connection terminated|timeout exceeded when trying to connect|is not queryable/;

/** Whether Postgres is unavailable or overloaded, as opposed to rejecting the statement. */
export function isUnavailable(error: unknown): boolean {
  return (
    error instanceof DatabaseUnavailableError ||
    UNAVAILABLE_CODES.test(sqlState(error) ?? "") ||
    UNAVAILABLE_KINDS.test(adapterCause(error)?.kind ?? "") ||
    UNAVAILABLE_MESSAGES.test((error as DriverError | undefined)?.message ?? "")
  );
}

/** The error level is for faults in Hookhaul, so a database outage is only a warning. */
export const logLevelFor = (error: unknown) => (isUnavailable(error) ? "warn" : "error");
