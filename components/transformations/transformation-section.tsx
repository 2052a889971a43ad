import { SettingsSection } from "@/components/endpoints/settings/controls";
import type { Draft } from "@/components/endpoints/settings/use-draft";
import { Field } from "@/components/patterns/form";
import { Button, linkClass } from "@/components/ui/button";
import { Textarea } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import type { Format } from "@/lib/contract/schemas/format-config";
import { TRANSFORMATION_PRESETS, type TransformationPreset } from "@/lib/contract/schemas/transformation";
import { TransformationPreview } from "./preview";

const NAMES: Record<TransformationPreset, string> = { slack: "Slack", discord: "Discord", teams: "Teams" };
const PRESETS = Object.keys(NAMES) as TransformationPreset[];

const HINT = (
  <>
    Written in{" "}
    <a href="https://docs.jsonata.org" target="_blank" rel="noreferrer" className={linkClass}>
      JSONata
    </a>
    . Its result is signed and sent as the body. Numbers become doubles, so digits after the 15th may change.
  </>
);

export function TransformationSection({ draft }: { draft: Draft }) {
  const control = draft.control("config.transformation");
  const expression = control.value.trim();
  const format = draft.values["config.format"] as Format;
  const preset = PRESETS.find((name) => TRANSFORMATION_PRESETS[name] === expression);
  return (
    <SettingsSection
      title="Transformation"
      state={preset ? NAMES[preset] : expression ? "Customised" : "None"}
    >
      <div
        role="group"
        aria-label="Presets"
        className="flex flex-wrap items-center gap-2 text-compact text-muted"
      >
        Start from a message for
        {PRESETS.map((name) => (
          <Button
            key={name}
            variant="secondary"
            onClick={() => control.onChange({ target: { value: TRANSFORMATION_PRESETS[name] } })}
          >
            {NAMES[name]}
          </Button>
        ))}
      </div>
      <Field name="config.transformation" label="Expression" optional hint={HINT}>
        <Textarea
          rows={expression ? 10 : 3}
          spellCheck={false}
          placeholder='{ "text": type & ": " & data.id }'
          className="font-mono"
          {...control}
        />
      </Field>
      {preset && format !== "envelope" && (
        <Alert tone="warning">This preset reads the envelope. Choose it under Format.</Alert>
      )}
      {expression && <TransformationPreview expression={expression} format={format} />}
    </SettingsSection>
  );
}
