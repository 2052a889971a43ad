import { Field } from "@/components/patterns/form";
import { Input, Textarea } from "@/components/ui/input";
import { MASK } from "@/lib/contract/limits";
import { ChoiceField, SettingsSection } from "./controls";
import type { SecurityValues } from "./security-values";
import type { Draft } from "./use-draft";

interface TextProps {
  draft: Draft;
  name: keyof SecurityValues;
  label: string;
  hint?: string;
  placeholder?: string;
  optional?: boolean;
  /** For several lines. */
  rows?: number;
}

function TextField({ draft, placeholder, rows, hint, ...field }: TextProps) {
  const isStored = draft.values[field.name] === MASK;
  const control = { ...draft.control(field.name), placeholder, autoComplete: "off", spellCheck: false };
  return (
    <Field {...field} hint={isStored ? `Stored encrypted. Leave ${MASK} as it is to keep it.` : hint}>
      {rows ? <Textarea rows={rows} className="font-mono sm:text-xs" {...control} /> : <Input {...control} />}
    </Field>
  );
}

const CERTIFICATE = "-----BEGIN CERTIFICATE-----";

/** The names of those that apply, or `otherwise`. */
const listOf = (states: Record<string, unknown>, otherwise: string) =>
  Object.keys(states)
    .filter((name) => states[name])
    .join(", ") || otherwise;

export function SecuritySections({ draft }: { draft: Draft }) {
  const { values } = draft;
  const hasOAuth2 = values["oauth2"] === "on";
  const tls = {
    "Mutual TLS": values["config.tls.client_cert"].trim(),
    "Private CA": values["config.tls.ca"].trim(),
    Pinned: values["config.tls.pin_sha256"].trim(),
  };
  const connection = {
    "HTTP/2": values["config.http2"] === "on",
    "Follows redirects": values["config.follow_redirects"] === "on",
  };
  if (draft.isPull) return null;
  return (
    <>
      <SettingsSection title="Certificates" state={listOf(tls, "None")}>
        <TlsFields draft={draft} />
      </SettingsSection>
      <SettingsSection title="OAuth2" state={hasOAuth2 ? "Client credentials" : "Off"}>
        <ChoiceField
          draft={draft}
          name="oauth2"
          label="Send an access token"
          choices={{ off: "No", on: "Yes, from the client credentials grant" }}
          hint="The token is kept until it expires, or until the receiver answers 401."
        />
        {hasOAuth2 && <OAuth2Fields draft={draft} />}
      </SettingsSection>
      <SettingsSection title="HTTP/2 and redirects" state={listOf(connection, "Off")}>
        <ChoiceField
          draft={draft}
          name="config.http2"
          label="Protocol"
          choices={{ off: "HTTP/1.1", on: "HTTP/2, if the receiver offers it" }}
          hint="With HTTP/2, requests share one connection. It needs an https:// URL."
        />
        <ChoiceField
          draft={draft}
          name="config.follow_redirects"
          label="A 307 or 308 redirect"
          choices={{ off: "Is a failure", on: "Is followed, up to 3 times" }}
          hint="Another host gets the signed event, but none of your headers, tokens or certificates."
        />
      </SettingsSection>
    </>
  );
}

function TlsFields({ draft }: { draft: Draft }) {
  return (
    <>
      <TextField
        draft={draft}
        name="config.tls.client_cert"
        label="Client certificate"
        optional
        rows={3}
        placeholder={CERTIFICATE}
        hint="For a receiver that requires mutual TLS. Paste the PEM file, with any intermediates."
      />
      <TextField
        draft={draft}
        name="config.tls.client_key"
        label="Its private key"
        optional
        rows={3}
        placeholder="-----BEGIN PRIVATE KEY-----"
        hint="Without a passphrase. It is stored encrypted and never shown again."
      />
      <TextField
        draft={draft}
        name="config.tls.ca"
        label="Private certificate authority"
        optional
        rows={3}
        placeholder={CERTIFICATE}
        hint="Trusted in place of the public ones. A self-signed certificate works too."
      />
      <TextField
        draft={draft}
        name="config.tls.pin_sha256"
        label="Pins"
        optional
        rows={2}
        hint="The SHA-256 of the receiver's public key or certificate, one a line. Add the next one before you change keys."
      />
    </>
  );
}

function OAuth2Fields({ draft }: { draft: Draft }) {
  return (
    <>
      <TextField
        draft={draft}
        name="config.oauth2.token_url"
        label="Token URL"
        placeholder="https://login.example.com/oauth/token"
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField draft={draft} name="config.oauth2.client_id" label="Client ID" />
        <TextField draft={draft} name="config.oauth2.client_secret" label="Client secret" />
        <TextField draft={draft} name="config.oauth2.scope" label="Scope" optional />
        <ChoiceField
          draft={draft}
          name="config.oauth2.auth_method"
          label="Send the secret"
          choices={{ client_secret_basic: "In a header", client_secret_post: "In the body" }}
        />
        <TextField draft={draft} name="config.oauth2.audience" label="Audience" optional />
        <TextField draft={draft} name="config.oauth2.resource" label="Resource" optional />
      </div>
    </>
  );
}
