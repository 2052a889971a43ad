import { z } from "zod";
import { tenantId } from "./primitives";
import { month } from "./sla";

/** How many full months are kept, besides the current one. */
export const USAGE_MONTHS_KEPT = 13;

/** The UTC months whose usage is kept, current month first. */
export function usageMonths(now: number): string[] {
  const today = new Date(now);
  return Array.from({ length: USAGE_MONTHS_KEPT + 1 }, (_, back) =>
    new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - back)).toISOString().slice(0, 7),
  );
}

export const usageRow = z
  .object({
    tenant: tenantId,
    name: z.string().nullable().describe("Null for a deleted tenant."),
    deleted: z.boolean().describe("If a deleted tenant's id is used again, each tenant has its own row."),
    month,
    events: z.int().describe("Events that were stored. A duplicate or a rejected event does not count."),
    deliveries: z.int().describe("Deliveries that were created, including replays, whatever their outcome."),
    attempts: z.int().describe("Attempts that began, whether they succeeded or failed."),
    payload_bytes: z.int().describe("The size of each event's `data` as published, counted once."),
  })
  .meta({ id: "UsageRow" });

export type UsageRow = z.output<typeof usageRow>;
