import { TransformationSection } from "@/components/transformations/transformation-section";
import { CodeInput, CodeTextarea } from "@/components/ui/input";
import type { Format } from "@/lib/contract/schemas/format-config";
import { ChoiceField, SettingField, SettingsSection } from "./controls";
import { useDraft } from "./use-draft";

const FORMATS: Record<Format, string> = {
  envelope: "Envelope",
  raw: "Raw data",
  cloudevents: "CloudEvents, structured",
  "cloudevents-binary": "CloudEvents, binary",
};

const FORMAT_HINTS: Record<Format, string> = {
  envelope: "A JSON object with the event's id, type, timestamp and data.",
  raw: "The data as it was published. The event's id and type are in the webhook-* headers.",
  cloudevents: "One JSON object with the attributes and the data, sent as application/cloudevents+json.",
  "cloudevents-binary": "The data as it was published, with the attributes in ce-* headers.",
};

const STYLES = {
  none: "None",
  stripe: "Stripe-style",
  github: "GitHub-style",
  template: "Custom template",
};

export function FormatSections() {
  const draft = useDraft();
  const format = draft.values["config.format"] as Format;
  const style = draft.values["config.legacy_signature.style"] as keyof typeof STYLES;
  const extras = [
    style !== "none" && STYLES[style],
    draft.values["config.svix_headers"] === "on" && "Svix headers",
  ].filter(Boolean);
  return (
    <>
      <SettingsSection title="Payload format" state={FORMATS[format]}>
        <ChoiceField
          name="config.format"
          label="Request body"
          choices={FORMATS}
          hint={FORMAT_HINTS[format]}
        />
      </SettingsSection>
      <TransformationSection />
      <SettingsSection title="Legacy signatures" state={extras.join(", ") || "None"}>
        <ChoiceField
          name="config.legacy_signature.style"
          errorsOf={["config.legacy_signature"]}
          label="Additional signature"
          choices={STYLES}
          hint="Use this if your server verifies a different signature header. The standard headers are still sent."
        />
        {style === "template" && <TemplateFields />}
        <ChoiceField
          name="config.svix_headers"
          label="Svix headers"
          choices={{ off: "Off", on: "On" }}
          hint="Also sends svix-id, svix-timestamp and svix-signature, with the same values as the standard headers."
        />
      </SettingsSection>
    </>
  );
}

function TemplateFields() {
  const draft = useDraft();
  return (
    <>
      <SettingField
        name="config.legacy_signature.signed"
        label="Signed content"
        hint="Must include {body}, and can include {id}, {timestamp}, {type} and {idempotency_key}. Use \n for a line break."
      >
        <CodeInput {...draft.control("config.legacy_signature.signed")} />
      </SettingField>
      <div className="grid gap-4 sm:grid-cols-2">
        <ChoiceField
          name="config.legacy_signature.algorithm"
          label="Algorithm"
          choices={{ sha256: "HMAC-SHA256", sha1: "HMAC-SHA1", sha512: "HMAC-SHA512" }}
        />
        <ChoiceField
          name="config.legacy_signature.encoding"
          label="Encoding"
          choices={{ hex: "Hex", base64: "Base64" }}
        />
      </div>
      <SettingField
        name="config.legacy_signature.headers"
        label="Signature headers"
        hint="Enter one header per line, as Name: value. Use {signature} for the computed signature."
      >
        <CodeTextarea rows={3} {...draft.control("config.legacy_signature.headers")} />
      </SettingField>
    </>
  );
}
