import { ATTEMPT_ERROR_TYPES } from "@/lib/contract/attempt-errors";
import { uuidTime } from "@/lib/contract/ids";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import { byOutcome, DurationHistogram, zeroCounters, type Metric } from "@/lib/platform/telemetry/metrics";

/** An operator who gave each tenant a tier of its own would otherwise have series by tenant. */
const MAX_TIERS = 20;

/** What this process has counted for one tier since it started. */
class Meter {
  readonly events = zeroCounters(["accepted", "duplicate"]);
  readonly attempts = zeroCounters(["succeeded", ...ATTEMPT_ERROR_TYPES]);
  readonly deliveries = zeroCounters(["delivered", "dead_lettered", "cancelled"]);
  readonly stages = {
    publish: new DurationHistogram(),
    queue: new DurationHistogram(),
    connect: new DurationHistogram(),
    request: new DurationHistogram(),
    record: new DurationHistogram(),
    total: new DurationHistogram(),
  };

  constructor(readonly tier: string) {}

  /** Called for every attempt, once it is in the database. */
  recorded({ delivery, attempt, classification, at, deliverAt }: AttemptOutcome): void {
    const { stages } = this;
    const { failure, durationMs, timing } = attempt;
    const { status } = classification.nextState;
    this.attempts[failure ? failure.type : "succeeded"]++;
    if (status !== "pending") this.deliveries[status]++;

    stages.queue.add(at - durationMs - delivery.dueAt);
    if (timing.connect_ms !== undefined) {
      stages.connect.add((timing.dns_ms ?? 0) + timing.connect_ms + (timing.tls_ms ?? 0));
    }
    stages.request.add(durationMs);
    stages.record.add(Date.now() - at);
    if (status === "delivered")
      stages.total.add(at - Math.max(uuidTime(delivery.deliveryId), deliverAt ?? 0));
  }
}

/** The default tier exists from the start, or `increase` would miss a new worker's first burst of dead letters. */
const meters = new Map([[DEFAULT_TIER, new Meter(DEFAULT_TIER)]]);

export function meterOf(tier: string): Meter {
  const known = meters.get(tier);
  if (known) return known;
  if (meters.size >= MAX_TIERS && tier !== "other") return meterOf("other");
  return meters.set(tier, new Meter(tier)).get(tier)!;
}

/** Counts a publish, and returns its receipts. Each belongs to the tenant at the same index. */
export function countPublish(receipts: Receipt[], tenants: { tier: string }[], startedAt: number): Receipt[] {
  const tookMs = performance.now() - startedAt;
  receipts.forEach(({ status }, index) => {
    const { events, stages } = meterOf(tenants[index]!.tier);
    events[status]++;
    stages.publish.add(tookMs);
  });
  return receipts;
}

export function pipelineMetrics(): Metric[] {
  const all = [...meters.values()];
  const counter = (name: "events" | "attempts" | "deliveries", help: string): Metric => ({
    name: `hookhaul_${name}_total`,
    help,
    type: "counter",
    values: all.flatMap((meter) => byOutcome(meter[name], { tier: meter.tier })),
  });
  return [
    counter("events", "Events published."),
    counter("attempts", "Attempts recorded."),
    counter("deliveries", "Deliveries that ended."),
    {
      name: "hookhaul_stage_seconds",
      help: "Time spent in each stage from publishing to delivery.",
      type: "histogram",
      values: all.flatMap(({ tier, stages }) =>
        Object.entries(stages).flatMap(([stage, times]) =>
          times.series("hookhaul_stage_seconds", { stage, tier }),
        ),
      ),
    },
  ];
}
