import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { firstUuidAt } from "@/lib/contract/ids";
import { floorTo } from "@/lib/engine/rollups/grains";
import { Archive } from "@/lib/infra/archive/archive";
import { sql } from "@/lib/infra/database/database";
import { partitionedDays } from "@/lib/infra/database/drop-partitions";
import { archivingProcesses, clockOffsetMs } from "@/lib/infra/database/processes";
import { repeat } from "@/lib/infra/repeat";
import type { Runtime } from "@/lib/infra/runtime";
import { Claim, ClaimLostError, dayAt, STATEMENT_MS, type Day } from "./claim";
import { expireDay } from "./expire-day";
import { expireRecords } from "./expire-records";
import type { Round } from "./round";

const EVERY_MS = 10 * MINUTE_MS;
const STOP_PATIENCE_MS = 2000;

/** Has a loop and a connection of its own, so that a slow archive holds up no other work. */
export function keepExpiring({ db, log, settings }: Runtime, stopping: AbortSignal): () => Promise<void> {
  const patient = db.reserve(1, { timeoutMs: STATEMENT_MS });
  const { retentionDays } = settings;
  const stop = repeat(log, "remove old history", EVERY_MS, async () => {
    const archive = settings.archive && (await Archive.open(settings.archive));
    // One machine whose clock has jumped ahead must not drop everybody's history.
    const aheadMs = Math.max(await clockOffsetMs(patient), 0);
    const clock = () => Date.now() - aheadMs;
    await expireHistory({ db, patient, archive, retentionDays, log, clock, stopping }).catch(
      (error: unknown) => {
        if (!stopping.aborted) throw error;
      },
    );
  });
  // Any step may be cut off, so a stop does not wait for a bucket that hangs.
  return () => Promise.race([stop(), sleep(STOP_PATIENCE_MS, undefined, { ref: false })]);
}

/** Removes the days, in UTC, that ended at least `retentionDays` ago. */
export async function expireHistory(round: Round): Promise<void> {
  const [other] = round.archive ? [] : await archivingProcesses(round.patient);
  if (other) {
    return round.log.warn(
      { other: other.name },
      "this worker removes no history, since it lacks the HOOKHAUL_ARCHIVE that another process has or had: set it, or run `hookhaul archive off`",
    );
  }
  const cutoffMs = floorTo(round.clock(), DAY_MS) - round.retentionDays * DAY_MS;
  const days = (await partitionedDays(round.patient)).filter((startMs) => startMs < cutoffMs).map(dayAt);
  // Opens the days that a longer retention has taken back, and forgets one whose worker died right after the drop.
  await round.patient.query(sql`
    DELETE FROM expired_days WHERE closed AND first_id >= ${firstUuidAt(cutoffMs)}::uuid
      OR busy_until <= ${new Date(round.clock())} AND first_id <> ALL(${days.map(({ firstId }) => firstId)}::uuid[])`);
  for (const day of days) {
    // A later day may hold replays of this one's events, and could then not be dropped whole.
    if (!(await takeTurn(round, day))) return;
  }
  await expireRecords(round, cutoffMs);
}

/** False if another worker is at work on the day. */
async function takeTurn(round: Round, day: Day): Promise<boolean> {
  const { patient, log } = round;
  const claim = await Claim.take(patient, day, round.clock);
  if (!claim) return Claim.isResting(patient, day);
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
