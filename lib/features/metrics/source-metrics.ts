import { setTimeout as sleep } from "node:timers/promises";
import { source as sourceSchema, type Source } from "@/lib/contract/schemas/sources/source";
import { readSources } from "@/lib/features/sources/store";
import type { Runtime } from "@/lib/platform/process/runtime";
import { gauge, type Metric, type Series } from "@/lib/platform/telemetry/metrics";

export async function sourceMetrics(runtime: Runtime, timeoutMs: number): Promise<Metric[]> {
  // Prisma's connections are shared, and have a longer timeout than a scrape.
  const sources = await Promise.race([readSources(runtime), sleep(timeoutMs, undefined, { ref: false })]);
  if (!sources) throw new Error(`Reading the sources took longer than ${timeoutMs} ms.`);
  /** A lag that was not measured has no series, because a 0 would look healthy. */
  const bySource = (valueOf: (source: Source) => number | null, labels = {}): Series[] =>
    sources.flatMap((source) => {
      const value = valueOf(source);
      return value === null ? [] : [{ labels: { source: source.name, ...labels }, value }];
    });
  return [
    gauge(
      "hookhaul_source_status",
      "1 for the source's current status, and 0 for the others.",
      sourceSchema.shape.status.options.flatMap((status) =>
        bySource((source) => Number(source.status === status), { status }),
      ),
    ),
    gauge(
      "hookhaul_source_lag_messages",
      "Messages that are waiting in the source.",
      bySource(({ lag }) => lag),
    ),
    gauge(
      "hookhaul_source_lag_seconds",
      "The age of the oldest message that is waiting in the source.",
      bySource(({ lag_seconds }) => lag_seconds),
    ),
    {
      name: "hookhaul_source_messages_total",
      help: "Messages that were read from the source, without duplicates.",
      type: "counter",
      values: (["accepted", "rejected"] as const).flatMap((outcome) =>
        bySource((source) => source[outcome], { outcome }),
      ),
    },
    gauge(
      "hookhaul_source_rejected_messages",
      "Rejected messages that are waiting to be retried or discarded.",
      bySource(({ rejected_pending }) => rejected_pending),
    ),
  ];
}
