import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { LIMITS } from "@/lib/contract/limits";
import { connectionConfig } from "./endpoint-security";
import { format } from "./format-config";
import { batch, BATCH_META } from "./batching-config";
import { legacySignature } from "./legacy-signature";
import { patchOf } from "./patch-of";
import { transformation } from "./transformation";

const SECOND_MS = 1000;

export const RETRY_DELAY_MS = { min: 100, max: 7 * 24 * HOUR_MS };

const delayMs = z.int().min(RETRY_DELAY_MS.min).max(RETRY_DELAY_MS.max);

export const BACKOFF_KEYS = ["max_attempts", "initial_delay_ms", "max_delay_ms"] as const;

const retryPolicy = z
  .strictObject({
    schedule_ms: z
      .array(delayMs)
      .max(LIMITS.attemptsPerPolicy - 1)
      .optional()
      .describe("The delay before each retry. `[]` means no retries."),
    max_attempts: z.int().min(1).max(LIMITS.attemptsPerPolicy).optional(),
    initial_delay_ms: delayMs.optional().describe("Doubles with each retry."),
    max_delay_ms: delayMs.optional(),
    on_client_error: z
      .enum(["retry", "fail"])
      .optional()
      .describe("`fail` dead-letters the delivery after a 4xx other than 408 and 429."),
  })
  .superRefine((policy, context) => {
    const missing = BACKOFF_KEYS.filter((key) => policy[key] === undefined);
    const reject = (key: string, message: string) =>
      context.addIssue({ code: "custom", path: [key], message });
    if (missing.length === BACKOFF_KEYS.length) return;
    if (policy.schedule_ms) return reject("schedule_ms", `Give either this or ${BACKOFF_KEYS.join(", ")}.`);
    for (const key of missing) reject(key, `Give all of ${BACKOFF_KEYS.join(", ")}.`);
    if ((policy.initial_delay_ms ?? 0) > (policy.max_delay_ms ?? Infinity)) {
      reject("max_delay_ms", "Give a delay of at least initial_delay_ms.");
    }
  })
  .meta({ id: "RetryPolicy", description: "Each delay has up to 20% of random jitter in either direction." });

const rateLimit = z.strictObject({
  per_second: z.number().min(0.001).max(100_000),
  burst: z.int().min(1).max(100_000).optional().describe("Defaults to one second's worth of requests."),
});

const circuitBreaker = z.strictObject({
  failures: z.int().min(1).max(1000).default(5),
  cooldown_ms: z
    .int()
    .min(100)
    .max(5 * MINUTE_MS)
    .default(5 * SECOND_MS),
});

const BREAKER_CHOICES = { error: "Give {failures, cooldown_ms}, or false to turn it off." };

/** Each value is validated in full after it is merged with the stored value. */
export const deliveryConfigPatch = {
  rate_limit: patchOf(rateLimit.shape).nullish(),
  retry_policy: patchOf(retryPolicy.shape)
    .meta({
      id: "RetryPolicyPatch",
      description:
        "Give `schedule_ms`, or the three backoff settings: one replaces the other. `schedule_ms: null` restores the default schedule.",
    })
    .nullish(),
  circuit_breaker: z.union([patchOf(circuitBreaker.shape), z.literal(false)], BREAKER_CHOICES).nullish(),
};

/** An endpoint's delivery settings. Custom headers are left out here, because they are stored with its secrets. */
export const deliveryConfig = z.strictObject({
  timeout_ms: z.int().min(100).max(MINUTE_MS).describe("The timeout for the whole attempt."),
  max_concurrency: z.int().min(1).max(200),
  format,
  svix_headers: z.boolean().describe("Also send `svix-id`, `svix-timestamp` and `svix-signature`."),
  legacy_signature: legacySignature,
  transformation,
  rate_limit: rateLimit.nullable(),
  ...connectionConfig,
  retry_policy: retryPolicy,
  circuit_breaker: z.union([circuitBreaker, z.literal(false)], BREAKER_CHOICES),
  ordering: z.enum(["key", "strict", "none"]),
  batch: batch.nullable().meta(BATCH_META),
  compaction: z
    .boolean()
    .describe(
      "Among pending events with the same ordering key and type, send only the newest and cancel the rest as `superseded`.",
    ),
  poison_detection: z
    .boolean()
    .describe(
      "Under key ordering, dead-letter an event that the receiver keeps rejecting while it accepts other events.",
    ),
});

export type DeliveryConfig = z.output<typeof deliveryConfig>;
export type RetryPolicy = DeliveryConfig["retry_policy"];

/** Adds up to 99.9 hours, so that it covers 72 even if jitter shortens every delay by 20%. */
export const DEFAULT_RETRY_SCHEDULE_MS = [
  ...[5, 30].map((seconds) => seconds * SECOND_MS),
  ...[2, 5, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 4, 8, 12, 24, 24, 24].map((hours) => hours * HOUR_MS),
];

export const DEFAULT_DELIVERY_CONFIG: DeliveryConfig = {
  timeout_ms: 15 * SECOND_MS,
  max_concurrency: 10,
  format: "envelope",
  svix_headers: false,
  legacy_signature: null,
  transformation: null,
  rate_limit: null,
  http2: false,
  follow_redirects: false,
  retry_policy: { schedule_ms: DEFAULT_RETRY_SCHEDULE_MS, on_client_error: "retry" },
  circuit_breaker: circuitBreaker.parse({}),
  ordering: "key",
  batch: null,
  compaction: false,
  poison_detection: true,
};
