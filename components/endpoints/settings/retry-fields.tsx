import { Field } from "@/components/patterns/form";
import { Input, Textarea } from "@/components/ui/input";
import type { RetryPolicy } from "@/lib/contract/schemas/endpoint-config";
import { BACKOFF_DEFAULTS, timingOf } from "./config-values";
import { ChoiceField, NumberField } from "./controls";
import { formatDelays } from "./durations";
import { useDraft } from "./use-draft";

function describeTiming(policy: RetryPolicy): string {
  const { schedule_ms, max_attempts, initial_delay_ms, max_delay_ms } = timingOf(policy);
  if (schedule_ms)
    return schedule_ms.length > 0
      ? `Retry delays: ${formatDelays(schedule_ms)}.`
      : "Failed deliveries are not retried.";
  return `Up to ${max_attempts} attempts, with delays that double from ${formatDelays([initial_delay_ms!])} to ${formatDelays([max_delay_ms!])}.`;
}

function DelayField({ setting, label }: { setting: "initial_delay_ms" | "max_delay_ms"; label: string }) {
  const name = `config.retry_policy.${setting}` as const;
  const placeholder = `Default: ${formatDelays([BACKOFF_DEFAULTS[setting]])}`;
  return (
    <Field name={name} label={label}>
      <Input autoComplete="off" placeholder={placeholder} {...useDraft().control(name)} />
    </Field>
  );
}

export function RetryFields() {
  const draft = useDraft();
  const timing = draft.values["config.retry_policy.timing"];
  const standard = timing === "default" ? describeTiming(draft.defaults.retry_policy) : "";
  return (
    <>
      <ChoiceField
        name="config.retry_policy.timing"
        label="Retry schedule"
        choices={{
          default: "Standard schedule",
          schedule: "Custom schedule",
          backoff: "Exponential backoff",
          none: "No retries",
        }}
        hint={
          timing === "none"
            ? "A delivery that fails once becomes a dead letter."
            : `${standard} Each delay has up to 20% jitter.`
        }
      />
      {timing === "schedule" && (
        <Field
          name="config.retry_policy.schedule_ms"
          label="Retry delays"
          hint="Enter delays from 100 ms to 7 d, separated by commas. Leave blank for the standard schedule."
        >
          <Textarea rows={2} spellCheck={false} {...draft.control("config.retry_policy.schedule_ms")} />
        </Field>
      )}
      {timing === "backoff" && (
        <div className="grid gap-4 sm:grid-cols-3">
          <NumberField
            name="config.retry_policy.max_attempts"
            label="Max attempts"
            defaultValue={BACKOFF_DEFAULTS.max_attempts}
          />
          <DelayField setting="initial_delay_ms" label="Initial delay" />
          <DelayField setting="max_delay_ms" label="Max delay" />
        </div>
      )}
      <ChoiceField
        name="config.retry_policy.on_client_error"
        label="On a 4xx response"
        choices={{ retry: "Retry", fail: "Fail without retrying" }}
        hint="408 and 429 are always retried. A bad deploy often causes temporary 401 or 404 responses."
      />
    </>
  );
}
