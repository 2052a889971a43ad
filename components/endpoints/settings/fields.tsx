import type { ReactNode } from "react";
import { Field } from "@/components/patterns/form";
import { Input } from "@/components/ui/input";
import { MASK } from "@/lib/contract/limits";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { differ } from "./config-values";
import { ChoiceField, SettingsSection, NumberField } from "./controls";
import { FormatSections } from "./format-fields";
import { BatchingSections } from "./batching-fields";
import { HeaderFields } from "./header-fields";
import { KindField } from "./kind-field";
import { RetryFields } from "./retry-fields";
import { SecuritySections } from "./security-fields";
import type { Draft } from "./use-draft";

const VERIFICATIONS = {
  false: "Off",
  true: "By a challenge",
  post: "By a test event",
  handshake: "By a Standard Webhooks handshake",
};

const VERIFICATION_HINTS: Record<string, string> = {
  false: "With a check, deliveries wait until the URL has shown that it expects them.",
  true: 'The URL gets a GET with ?challenge=<token>. Answer 2xx, with the token or {"challenge": "<token>"} as the body.',
  post: "The URL gets a signed test event, and must answer 2xx.",
  handshake:
    "The URL gets a POST with a webhook-challenge header. Answer 2xx with the webhook-challenge-response header that a Standard Webhooks library computes.",
};

function urlHint({ values: { url }, headers, changesOrigin }: Draft): string {
  const hasPassword = url.includes(`${MASK}@`);
  const needed = [
    hasPassword && `the password in place of ${MASK}`,
    headers.some(({ stored }) => stored) && "the values under Headers",
  ].filter(Boolean);
  if (changesOrigin && needed.length > 0) {
    return `Stored secrets are not sent to another origin. Enter again ${needed.join(" and ")}.`;
  }
  if (hasPassword) return `Leave ${MASK} as it is to keep the stored password.`;
  return url.includes(MASK)
    ? `Your role sees ${MASK} in place of parts that may be secret.`
    : "Each event arrives here as a signed POST.";
}

export function AddressFields({ draft }: { draft: Draft }) {
  return (
    <>
      <KindField draft={draft} />
      {!draft.isPull && (
        <Field name="url" label="URL" hint={urlHint(draft)}>
          <Input
            type="url"
            autoComplete="off"
            placeholder="https://example.com/webhooks"
            {...draft.control("url")}
          />
        </Field>
      )}
      <Field name="description" label="Description" optional>
        <Input autoComplete="off" {...draft.control("description")} />
      </Field>
    </>
  );
}

/** The settings that most endpoints leave alone. `children` are further folds. */
export function AdvancedSettings({ draft, children }: { draft: Draft; children?: ReactNode }) {
  const { defaults, values, usual, headers } = draft;
  const stateOf = (...keys: (keyof DeliveryConfig)[]) =>
    keys.some((key) => differ(key, values, usual)) ? "Customised" : "Default";
  const breaker = defaults.circuit_breaker || undefined;
  return (
    <div className="space-y-2">
      <SettingsSection
        title="Headers"
        hidden={draft.isPull}
        state={
          headers
            .map(({ name }) => name)
            .filter(Boolean)
            .join(", ") || "None"
        }
      >
        <HeaderFields draft={draft} />
      </SettingsSection>
      <FormatSections draft={draft} />
      <SettingsSection title="Retries" state={stateOf("retry_policy")}>
        <RetryFields draft={draft} />
      </SettingsSection>
      <SettingsSection
        title="Timeout and limits"
        hidden={draft.isPull}
        state={stateOf("timeout_ms", "max_concurrency", "rate_limit")}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <NumberField
            draft={draft}
            name="config.timeout_ms"
            label="Timeout (ms)"
            usual={defaults.timeout_ms}
            hint="For the whole attempt."
          />
          <NumberField
            draft={draft}
            name="config.max_concurrency"
            label="Requests at once"
            usual={defaults.max_concurrency}
          />
          <NumberField
            draft={draft}
            name="config.rate_limit.per_second"
            label="Requests a second"
            usual={defaults.rate_limit?.per_second ?? "no limit"}
            hint="What exceeds it waits its turn."
          />
          <NumberField
            draft={draft}
            name="config.rate_limit.burst"
            label="Burst"
            usual={defaults.rate_limit?.burst ?? "one second's worth"}
          />
        </div>
      </SettingsSection>
      <SettingsSection title="Order" state={stateOf("ordering", "poison_detection")}>
        <ChoiceField
          draft={draft}
          name="config.ordering"
          label="Keep events in order"
          choices={{
            key: "Within each ordering key",
            strict: "Across the whole endpoint",
            none: "Not at all",
          }}
          hint="Events in one line go one at a time, so one that fails holds back those behind it."
        />
        {!draft.isPull && (
          <ChoiceField
            draft={draft}
            name="config.poison_detection"
            label="An event that blocks its key"
            choices={{ on: "Becomes a dead letter", off: "Is retried to the end" }}
            hint="That is one which the receiver has refused for an hour, in the same way, while it took others."
          />
        )}
      </SettingsSection>
      <BatchingSections draft={draft} />
      <SettingsSection title="Circuit breaker" hidden={draft.isPull} state={stateOf("circuit_breaker")}>
        <ChoiceField
          draft={draft}
          name="config.circuit_breaker.state"
          label="While the receiver is down"
          choices={{ on: "Hold deliveries and probe with one", off: "Keep sending everything" }}
          hint="Held deliveries spend no retries, and follow by themselves once a probe succeeds."
        />
        <div className="grid gap-4 empty:hidden sm:grid-cols-2">
          <NumberField
            draft={draft}
            name="config.circuit_breaker.failures"
            label="After failures in a row"
            usual={breaker?.failures}
          />
          <NumberField
            draft={draft}
            name="config.circuit_breaker.cooldown_ms"
            label="First probe after (ms)"
            usual={breaker?.cooldown_ms}
            hint="Doubles each time, up to 5 minutes."
          />
        </div>
      </SettingsSection>
      {!draft.isPull && <SecuritySections draft={draft} />}
      <SettingsSection
        title="URL verification"
        hidden={draft.isPull}
        state={VERIFICATIONS[values.verify_url as keyof typeof VERIFICATIONS]}
      >
        <ChoiceField
          draft={draft}
          name="verify_url"
          label="Check the URL before sending"
          choices={VERIFICATIONS}
          hint={VERIFICATION_HINTS[values.verify_url]}
        />
      </SettingsSection>
      {children}
    </div>
  );
}
