import { SettingField, SettingsSection } from "@/components/endpoints/settings/controls";
import { useDraft } from "@/components/endpoints/settings/use-draft";
import { Button, linkClass } from "@/components/ui/button";
import { CodeTextarea } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import type { Format } from "@/lib/contract/schemas/format-config";
import { TRANSFORMATION_PRESETS, type TransformationPreset } from "@/lib/contract/schemas/transformation";
import { TransformationPreview } from "./preview";

const NAMES: Record<TransformationPreset, string> = { slack: "Slack", discord: "Discord", teams: "Teams" };
const PRESETS = Object.keys(NAMES) as TransformationPreset[];

const HINT = (
  <>
    Write the expression in{" "}
    <a href="https://docs.jsonata.org" target="_blank" rel="noreferrer" className={linkClass}>
      JSONata
    </a>
    . The result is signed and sent as the request body. A number that is copied keeps its digits, but
    arithmetic is exact only to 15 digits.
  </>
);

export function TransformationSection() {
  const draft = useDraft();
  const control = draft.control("config.transformation");
  const expression = control.value.trim();
  const format = draft.values["config.format"] as Format;
  const preset = PRESETS.find((name) => TRANSFORMATION_PRESETS[name] === expression);
  return (
    <SettingsSection title="Transformation" state={preset ? NAMES[preset] : expression ? "Custom" : "None"}>
      <div
        role="group"
        aria-label="Templates"
        className="flex flex-wrap items-center gap-2 text-compact text-muted"
      >
        Start from a template:
        {PRESETS.map((name) => (
          <Button key={name} onClick={() => draft.set("config.transformation", TRANSFORMATION_PRESETS[name])}>
            {NAMES[name]}
          </Button>
        ))}
      </div>
      <SettingField name="config.transformation" label="Expression" optional hint={HINT}>
        <CodeTextarea
          rows={expression ? 10 : 3}
          placeholder='{ "text": type & ": " & data.id }'
          {...control}
        />
      </SettingField>
      {preset && format !== "envelope" && (
        <Alert tone="warning">
          This template requires the Envelope format. Select it under Payload format.
        </Alert>
      )}
      {expression && <TransformationPreview />}
    </SettingsSection>
  );
}
