import { z } from "zod";
import { tenantId } from "./primitives";
import { figures, share } from "./stats";

/** The number of full months that the rollups retain. */
const MONTHS_KEPT = 3;

/** The UTC months that can be reported on, current month first. */
export function reportableMonths(now: number): string[] {
  const today = new Date(now);
  return Array.from({ length: MONTHS_KEPT }, (_, back) =>
    new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - back)).toISOString().slice(0, 7),
  );
}

export const month = z
  .string()
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'Give a month such as "2026-07".')
  .meta({ example: "2026-07" });

const count = (description: string) => z.int().describe(description);

export const slaRow = z
  .object({
    tenant: tenantId,
    name: z.string(),
    month,
    deliveries: count(
      "The month's deliveries that were delivered or dead-lettered, without late replays: the sum of the next four fields.",
    ),
    on_time: count("Delivered within 30 seconds of being due."),
    missed_by_hookhaul: count("Missed because Hookhaul delayed an attempt or caused it to fail."),
    missed_by_receiver: count("Missed because the endpoint failed, was slow, paused or at its own limits."),
    missed_by_suspension: count("Missed because an admin had suspended the tenant or held the delivery."),
    pending: count("Still pending, and not counted in any other field."),
    on_time_share: share(
      "The share delivered on time, as the tenant experienced it. Null if there were no deliveries.",
    ),
    hookhaul_share: share("The share that Hookhaul did not make late, which is the figure for an SLA."),
    time_to_deliver_ms: figures.shape.time_to_deliver_ms,
    latency_ms: figures.shape.latency_ms,
  })
  .meta({ id: "SlaRow" });

export type SlaRow = z.output<typeof slaRow>;
