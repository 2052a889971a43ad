import { BATCH_DEFAULTS } from "@/lib/contract/schemas/batching-config";
import { ChoiceField, SettingsSection, NumberField } from "./controls";
import type { Draft } from "./use-draft";

export function BatchingSections({ draft }: { draft: Draft }) {
  const stateOf = (name: "config.batch" | "config.compaction") =>
    draft.values[name] === "on" ? "On" : "Off";
  return (
    <>
      <SettingsSection title="Batches" state={stateOf("config.batch")} hidden={draft.isPull}>
        <ChoiceField
          draft={draft}
          name="config.batch"
          label="Each request holds"
          choices={{ off: "One event", on: "A JSON array of events" }}
          hint="Make your receiver read an array first. It then drops repeats by each event's own id."
        />
        <div className="grid gap-4 empty:hidden sm:grid-cols-3">
          <NumberField
            draft={draft}
            name="config.batch.max_events"
            label="Most events"
            usual={BATCH_DEFAULTS.max_events}
          />
          <NumberField
            draft={draft}
            name="config.batch.max_bytes"
            label="Most bytes"
            usual={BATCH_DEFAULTS.max_bytes}
          />
          <NumberField
            draft={draft}
            name="config.batch.wait_ms"
            label="Longest wait (ms)"
            usual={BATCH_DEFAULTS.wait_ms}
          />
        </div>
      </SettingsSection>
      <SettingsSection title="Compaction" state={stateOf("config.compaction")}>
        <ChoiceField
          draft={draft}
          name="config.compaction"
          label="Of waiting events with one key and type"
          choices={{ off: "Deliver every one", on: "Deliver only the newest" }}
          hint="The older ones are cancelled. That suits events which each carry the whole of the latest state."
        />
      </SettingsSection>
    </>
  );
}
