import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { firstUuidAt } from "@/lib/contract/ids";
import { floorTo } from "@/lib/pipeline/rollups/grains";
import { Archive } from "@/lib/platform/archive/archive";
import { sql } from "@/lib/platform/database/database";
import { partitionedDays } from "@/lib/platform/database/drop-partitions";
import { archivingProcesses, updateRetentionDays } from "@/lib/platform/process/process-registry";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import {
  DayClaim,
  ClaimLostError,
  dayAt,
  RETENTION_STATEMENT_TIMEOUT_MS,
  type PartitionDay,
} from "./day-claim";
import { archiveErasures } from "./erasures";
import { expireDay } from "./expire-day";
import { expireRecords } from "./expire-records";
import type { RetentionContext } from "./context";

const EVERY_MS = 10 * MINUTE_MS;
const COPY_ERASURES_EVERY_MS = 10_000;
const STOP_PATIENCE_MS = 2000;

/** Has loops and a connection of its own, so that a slow archive holds up no other work. */
export function startRetentionJob(
  { db, log, settings }: Runtime,
  stopping: AbortSignal,
): () => Promise<void> {
  const patient = db.reserve(1, { timeoutMs: RETENTION_STATEMENT_TIMEOUT_MS });
  const openArchive = async () => settings.archive && Archive.open(settings.archive);
  const stopExpiring = repeat(log, "remove old history", EVERY_MS, async () => {
    const retentionDays = await updateRetentionDays(patient, settings.retentionDays);
    if (retentionDays === null) {
      return log.warn(
        "no history is removed, since this database has more than 90 days of it and no stored retention: start any process with HOOKHAUL_RETENTION_DAYS",
      );
    }
    const archive = await openArchive();
    await expireHistory({
      db,
      longQueryDb: patient,
      archive,
      retentionDays,
      log,
      clock: Date.now,
      stopping,
    }).catch((error: unknown) => {
      if (!stopping.aborted) throw error;
    });
  });
  const stopCopying = repeat(log, "copy erasures to the archive", COPY_ERASURES_EVERY_MS, async () => {
    const archive = await openArchive();
    if (archive) await archiveErasures(db, archive);
  });
  // Any step may be cut off, so a stop does not wait for a bucket that hangs.
  return async () => {
    const stopped = Promise.all([stopExpiring(), stopCopying()]);
    await Promise.race([stopped, sleep(STOP_PATIENCE_MS, undefined, { ref: false })]);
  };
}

/** Removes the days, in UTC, that ended at least `retentionDays` ago. */
export async function expireHistory(round: RetentionContext): Promise<void> {
  const [other] = round.archive ? [] : await archivingProcesses(round.longQueryDb);
  if (other) {
    return round.log.warn(
      { other: other.name },
      "this worker removes no history, since it lacks the HOOKHAUL_ARCHIVE that another process has or had: set it, or run `hookhaul archive off`",
    );
  }
  const cutoffMs = floorTo(round.clock(), DAY_MS) - round.retentionDays * DAY_MS;
  const days = (await partitionedDays(round.longQueryDb)).filter((startMs) => startMs < cutoffMs).map(dayAt);
  // Opens the days that a longer retention has taken back, and forgets one whose worker died right after the drop.
  await round.longQueryDb.query(sql`
    DELETE FROM expired_days WHERE closed AND first_id >= ${firstUuidAt(cutoffMs)}::uuid
      OR busy_until <= ${new Date(round.clock())} AND first_id <> ALL(${days.map(({ firstId }) => firstId)}::uuid[])`);
  for (const day of days) {
    // A later day may hold replays of this one's events, and could then not be dropped whole.
    if (!(await takeTurn(round, day))) return;
  }
  await expireRecords(round, cutoffMs);
}

/** False if another worker is at work on the day. */
async function takeTurn(round: RetentionContext, day: PartitionDay): Promise<boolean> {
  const { longQueryDb: patient, log } = round;
  const claim = await DayClaim.take(patient, day, round.clock);
  if (!claim) return DayClaim.isResting(patient, day);
  // At once, since a request to the archive may outlast the process. Failing that, the claim runs out.
  const handOver = () => void claim.release(patient, 0).catch(() => {});
  round.stopping.addEventListener("abort", handOver);
  try {
    if ((await expireDay(round, claim)) === "thinned") await claim.release(patient, HOUR_MS);
    else {
      await claim.finish(patient);
      log.info({ day: new Date(day.startMs).toISOString().slice(0, 10) }, "dropped a day of history");
    }
    return true;
  } catch (error) {
    if (error instanceof ClaimLostError) return false;
    await claim.release(patient, 0);
    throw error;
  } finally {
    round.stopping.removeEventListener("abort", handOver);
  }
}
