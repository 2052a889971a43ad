import { sql, type Sql } from "@/lib/platform/database/database";
import type { Log } from "@/lib/platform/telemetry/log";
import { repeat } from "@/lib/platform/async/repeat";

const SYNC_EVERY_MS = 1000;

const SystemDate = Date;

/** Postgres's time minus `performance.now()`, which setting this machine's clock does not move. */
let offsetMs = performance.timeOrigin;

const now = () => Math.floor(offsetMs + performance.now());

function DatabaseDate(...args: unknown[]): Date | string {
  if (!new.target) return new SystemDate(now()).toString();
  // V8 is slower for any target but the real constructor, so only a subclass passes its own.
  const target = new.target === DatabaseDate ? SystemDate : new.target;
  return Reflect.construct(SystemDate, args.length > 0 ? args : [now()], target);
}
Object.assign(DatabaseDate, {
  prototype: SystemDate.prototype,
  parse: SystemDate.parse,
  UTC: SystemDate.UTC,
  now,
});

/**
 * Makes `Date.now()` and `new Date()` return Postgres's time, until the function that it returns is called.
 * It replaces the global, since Prisma, BullMQ and NextAuth also read the time for what they store.
 */
export async function useDatabaseClock(db: Sql, log: Log): Promise<() => Promise<void>> {
  await syncClock(db);
  globalThis.Date = DatabaseDate as unknown as DateConstructor;
  const stopSyncing = repeat(log, "read the database's clock", SYNC_EVERY_MS, () => syncClock(db));
  return async () => {
    await stopSyncing();
    globalThis.Date = SystemDate;
  };
}

/** How far this machine's own clock is ahead of Postgres's, beyond what the round trip could explain. */
export async function clockOffsetMs(db: Sql): Promise<number> {
  const { minMs, maxMs } = await measureOffset(db, () => SystemDate.now());
  return Math.max(-maxMs, 0) + Math.min(-minMs, 0);
}

/** Moves the clock only as far as a reading proves it wrong, so that a slow response does not move it at all. */
async function syncClock(db: Sql): Promise<void> {
  const { minMs, maxMs } = await measureOffset(db, () => performance.now());
  offsetMs = Math.min(Math.max(offsetMs, minMs), maxMs);
}

/** The bounds on Postgres's time minus `localTime`. */
async function measureOffset(db: Sql, localTime: () => number) {
  const sentAt = localTime();
  const [row] = await db.query<{ ms: number }>(
    sql`SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS ms`,
  );
  return { minMs: row!.ms - localTime(), maxMs: row!.ms - sentAt };
}
