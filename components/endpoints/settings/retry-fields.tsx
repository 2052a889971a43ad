import { Field } from "@/components/patterns/form";
import { Textarea } from "@/components/ui/input";
import type { RetryPolicy } from "@/lib/contract/schemas/endpoint-config";
import { timingOf } from "./config-values";
import { ChoiceField, NumberField } from "./controls";
import { formatWaits } from "./durations";
import type { Draft } from "./use-draft";

function timingInWords(policy: RetryPolicy): string {
  const { schedule_ms, max_attempts, initial_delay_ms, max_delay_ms } = timingOf(policy);
  if (schedule_ms)
    return schedule_ms.length > 0 ? `Waits ${formatWaits(schedule_ms)}.` : "One attempt, with no retry.";
  return `Up to ${max_attempts} attempts, with waits that double from ${formatWaits([initial_delay_ms!])} to ${formatWaits([max_delay_ms!])}.`;
}

export function RetryFields({ draft }: { draft: Draft }) {
  const timing = draft.values["config.retry_policy.timing"];
  const standard = timing === "default" ? timingInWords(draft.defaults.retry_policy) : "";
  return (
    <>
      <ChoiceField
        draft={draft}
        name="config.retry_policy.timing"
        label="When to retry"
        choices={{
          default: "Standard schedule",
          schedule: "A schedule of my own",
          backoff: "Waits that double",
        }}
        hint={`${standard} Each wait varies by up to 20%.`}
      />
      {timing === "schedule" && (
        <Field
          name="config.retry_policy.schedule_ms"
          label="The wait before each retry"
          hint="Each from 100 ms to 7 d, with commas between. Leave it empty for a single attempt."
        >
          <Textarea rows={2} spellCheck={false} {...draft.control("config.retry_policy.schedule_ms")} />
        </Field>
      )}
      <div className="grid gap-4 empty:hidden sm:grid-cols-3">
        <NumberField draft={draft} name="config.retry_policy.max_attempts" label="Attempts in all" />
        <NumberField draft={draft} name="config.retry_policy.initial_delay_ms" label="First wait (ms)" />
        <NumberField draft={draft} name="config.retry_policy.max_delay_ms" label="Longest wait (ms)" />
      </div>
      <ChoiceField
        draft={draft}
        name="config.retry_policy.on_client_error"
        label="After a 4xx reply"
        choices={{ retry: "Retry", fail: "Give up at once" }}
        hint="408 and 429 are always retried. A bad deploy often answers 401 or 404 for a while."
      />
    </>
  );
}
