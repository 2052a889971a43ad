import { HOUR_MS } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { BATCH_DEFAULTS, type BatchConfig } from "@/lib/contract/schemas/batching-config";
import type { ConfigPatch } from "@/lib/contract/schemas/endpoint";
import {
  DEFAULT_RETRY_SCHEDULE_MS,
  RETRY_DELAY_MS,
  type DeliveryConfig,
  type RetryPolicy,
} from "@/lib/contract/schemas/endpoint-config";
import { formatDelays, parseDelays } from "./durations";
import { FORMAT_READERS, formatValues, isHiddenTemplatePart } from "./format-values";

export const BACKOFF_DEFAULTS = { max_attempts: 10, initial_delay_ms: 5000, max_delay_ms: HOUR_MS };

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** The timing part of a retry policy. */
export function timingOf({
  schedule_ms,
  max_attempts,
  initial_delay_ms,
  max_delay_ms,
}: RetryPolicy): RetryPolicy {
  if (max_attempts === undefined) return { schedule_ms: schedule_ms ?? DEFAULT_RETRY_SCHEDULE_MS };
  return { max_attempts, initial_delay_ms, max_delay_ms };
}

/** A config as form values, keyed by API field name. A number that equals its default is blank. */
export function configValues(config: DeliveryConfig, defaults: DeliveryConfig) {
  const override = (read: (config: DeliveryConfig) => number | undefined) =>
    String((read(config) !== read(defaults) && read(config)) || "");
  const batchOverride = (key: keyof BatchConfig) =>
    config.batch && config.batch[key] !== BATCH_DEFAULTS[key] ? String(config.batch[key]) : "";
  const timing = timingOf(config.retry_policy);
  const customTiming = !timing.schedule_ms ? "backoff" : timing.schedule_ms.length > 0 ? "schedule" : "none";
  return {
    "config.timeout_ms": override((each) => each.timeout_ms),
    "config.max_concurrency": override((each) => each.max_concurrency),
    ...formatValues(config),
    "config.rate_limit.per_second": override((each) => each.rate_limit?.per_second),
    "config.rate_limit.burst": override((each) => each.rate_limit?.burst),
    "config.http2": config.http2 ? "on" : "off",
    "config.follow_redirects": config.follow_redirects ? "on" : "off",
    "config.retry_policy.timing": same(timing, timingOf(defaults.retry_policy)) ? "default" : customTiming,
    "config.retry_policy.schedule_ms": formatDelays(
      timing.schedule_ms?.length ? timing.schedule_ms : DEFAULT_RETRY_SCHEDULE_MS,
    ),
    "config.retry_policy.max_attempts": String(timing.max_attempts ?? ""),
    "config.retry_policy.initial_delay_ms": timing.initial_delay_ms
      ? formatDelays([timing.initial_delay_ms])
      : "",
    "config.retry_policy.max_delay_ms": timing.max_delay_ms ? formatDelays([timing.max_delay_ms]) : "",
    "config.retry_policy.on_client_error": String(config.retry_policy.on_client_error ?? "retry"),
    "config.circuit_breaker.state": config.circuit_breaker ? "on" : "off",
    "config.circuit_breaker.failures": override((each) => (each.circuit_breaker || undefined)?.failures),
    "config.circuit_breaker.cooldown_ms": override(
      (each) => (each.circuit_breaker || undefined)?.cooldown_ms,
    ),
    "config.ordering": String(config.ordering),
    "config.batch": config.batch ? "on" : "off",
    "config.batch.max_events": batchOverride("max_events"),
    "config.batch.max_bytes": batchOverride("max_bytes"),
    "config.batch.wait_ms": batchOverride("wait_ms"),
    "config.compaction": config.compaction ? "on" : "off",
    "config.poison_detection": config.poison_detection ? "on" : "off",
  };
}

export type ConfigValues = ReturnType<typeof configValues>;

function parseNumber(values: ConfigValues, name: keyof ConfigValues): number | undefined {
  const text = values[name].trim();
  if (text === "") return undefined;
  if (/^-?([1-9]\d{0,2}(,\d{3})+|\d{0,15}\.?\d{1,15})$/.test(text)) return Number(text.replaceAll(",", ""));
  throw invalidField(name, "Enter a number without a unit.");
}

type Readers = {
  [Key in keyof DeliveryConfig]: (
    values: ConfigValues,
    defaults: DeliveryConfig,
    saved: ConfigValues,
  ) => ConfigPatch[Key];
};

const READERS: Readers = {
  timeout_ms: (values) => parseNumber(values, "config.timeout_ms"),
  max_concurrency: (values) => parseNumber(values, "config.max_concurrency"),
  ...FORMAT_READERS,
  rate_limit: (values, { rate_limit: inherited }) => ({
    per_second: parseNumber(values, "config.rate_limit.per_second") ?? inherited?.per_second ?? null,
    burst: parseNumber(values, "config.rate_limit.burst") ?? inherited?.burst ?? null,
  }),
  http2: (values) => values["config.http2"] === "on",
  follow_redirects: (values) => values["config.follow_redirects"] === "on",
  retry_policy: (values, _defaults, saved) => ({
    ...parseTiming(values, saved),
    on_client_error: values["config.retry_policy.on_client_error"] as RetryPolicy["on_client_error"],
  }),
  circuit_breaker: (values, defaults) => {
    const inherited = defaults.circuit_breaker || undefined;
    return (
      values["config.circuit_breaker.state"] === "on" && {
        failures: parseNumber(values, "config.circuit_breaker.failures") ?? inherited?.failures ?? null,
        cooldown_ms:
          parseNumber(values, "config.circuit_breaker.cooldown_ms") ?? inherited?.cooldown_ms ?? null,
      }
    );
  },
  ordering: (values) => values["config.ordering"] as DeliveryConfig["ordering"],
  batch: (values) => ({
    max_events: parseNumber(values, "config.batch.max_events") ?? null,
    max_bytes: parseNumber(values, "config.batch.max_bytes") ?? null,
    wait_ms: parseNumber(values, "config.batch.wait_ms") ?? null,
  }),
  compaction: (values) => values["config.compaction"] === "on",
  poison_detection: (values) => values["config.poison_detection"] === "on",
};

function readDelays(values: ConfigValues, name: keyof ConfigValues, maxCount: number): number[] {
  const { min, max } = RETRY_DELAY_MS;
  const delays = parseDelays(values[name]);
  if (delays && delays.length <= maxCount && delays.every((ms) => ms >= min && ms <= max)) return delays;
  const range = `from ${formatDelays([min])} to ${formatDelays([max])}`;
  throw invalidField(
    name,
    maxCount === 1
      ? `Enter a delay ${range}, with its unit.`
      : `Enter up to ${maxCount} delays ${range}, with units and separated by commas, such as 30 s, 5 min, 1 h.`,
  );
}

function parseTiming(values: ConfigValues, saved: ConfigValues): ConfigPatch["retry_policy"] {
  const timing = values["config.retry_policy.timing"];
  if (timing === "none") return { schedule_ms: [] };
  if (timing === "backoff") return parseBackoff(values);
  const schedule_ms =
    timing === "schedule"
      ? readDelays(values, "config.retry_policy.schedule_ms", LIMITS.attemptsPerPolicy - 1)
      : [];
  if (schedule_ms.length > 0) return { schedule_ms };
  return saved["config.retry_policy.timing"] === "default" ? {} : { schedule_ms: null };
}

function parseBackoff(values: ConfigValues): ConfigPatch["retry_policy"] {
  const delay = (key: "initial_delay_ms" | "max_delay_ms") =>
    readDelays(values, `config.retry_policy.${key}`, 1)[0] ?? BACKOFF_DEFAULTS[key];
  const [initial_delay_ms, max_delay_ms] = [delay("initial_delay_ms"), delay("max_delay_ms")];
  if (max_delay_ms < initial_delay_ms) {
    throw invalidField(
      "config.retry_policy.max_delay_ms",
      `Enter at least ${formatDelays([initial_delay_ms])}, the initial delay.`,
    );
  }
  const max_attempts =
    parseNumber(values, "config.retry_policy.max_attempts") ?? BACKOFF_DEFAULTS.max_attempts;
  return { max_attempts, initial_delay_ms, max_delay_ms };
}

/** Whether the visible controls of one config key have different values. */
export function differ(key: keyof DeliveryConfig, a: ConfigValues, b: ConfigValues): boolean {
  const names = (Object.keys(a) as (keyof ConfigValues)[]).filter((name) => name.split(".")[1] === key);
  return names.some((name) => isShown(name, a) && a[name].trim() !== b[name]);
}

export function isShown(name: keyof ConfigValues, values: ConfigValues): boolean {
  const timing = values["config.retry_policy.timing"];
  if (isHiddenTemplatePart(name, values)) return false;
  if (name.startsWith("config.batch.")) return values["config.batch"] !== "off";
  if (name.endsWith(".schedule_ms")) return timing === "schedule";
  if (/\.(max_attempts|\w+_delay_ms)$/.test(name)) return timing === "backoff";
  return !/\.(failures|cooldown_ms)$/.test(name) || values["config.circuit_breaker.state"] === "on";
}

/** Contains only the changed keys. A key that was reset to its default is null, so that it inherits the default again. */
export function configPatch(
  values: ConfigValues,
  saved: ConfigValues,
  defaults: DeliveryConfig,
): ConfigPatch {
  const inherited = configValues(defaults, defaults);
  return Object.fromEntries(
    (Object.keys(READERS) as (keyof Readers)[])
      .filter((key) => differ(key, values, saved))
      .map((key) => [key, differ(key, values, inherited) ? READERS[key](values, defaults, saved) : null]),
  );
}
