import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useSite } from "@/components/patterns/brand/site";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { pluralize } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useApiQuery, useCan, useMe } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Select, Textarea } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { HOUR_S } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { tenantPatch } from "@/lib/contract/schemas/tenant";
import type { Client } from "@/sdk";

type Tenant = Awaited<ReturnType<Client["tenants"]["get"]>>;

const DELAYS_S = [5, 10, 15, 30, 60, 4 * 60, 12 * 60, 24 * 60].map((minutes) => minutes * 60);

function delayLabel(seconds: number): string {
  if (seconds % HOUR_S === 0) return pluralize(seconds / HOUR_S, "hour");
  return seconds % 60 === 0 ? pluralize(seconds / 60, "minute") : pluralize(seconds, "second");
}

export function NotificationSettings() {
  const { id } = useMe().tenant!;
  const query = useApiQuery(["tenant", id], (api) => api.tenants.get({ id }));
  return (
    <Card
      title="Notifications"
      description={
        useSite().sendsMail
          ? "Notices about failing endpoints, dead letters and old secrets appear in the portal, and are emailed to these addresses."
          : "Email is not configured, so notices appear only in the portal."
      }
      className="max-w-2xl"
    >
      <Loaded query={query}>{(tenant) => <NotificationForm tenant={tenant} />}</Loaded>
    </Card>
  );
}

/** Holds only what the user has edited, so that the rest follows the server and a save undoes nobody's change. */
function NotificationForm({ tenant }: { tenant: Tenant }) {
  const [api, queries, canEdit] = [useApi(), useQueryClient(), useCan("manage_tenant")];
  const [emails, setEmails] = useState<{ typed: string; before: string[] }>();
  const [delayS, setDelayS] = useState<number>();
  const { id, notification_emails, failing_notice_after_s } = tenant;
  const isEdited =
    (emails !== undefined && emails.typed !== notification_emails.join("\n")) ||
    (delayS !== undefined && delayS !== failing_notice_after_s);

  async function mergedEmails({ typed, before }: NonNullable<typeof emails>): Promise<string[]> {
    const wanted = typed.split(/[\s,;]+/).filter(Boolean);
    const invalid = wanted.find((each) => !tenantPatch.safeParse({ notification_emails: [each] }).success);
    if (invalid) throw invalidField("notification_emails", `“${invalid}” is not an email address.`);
    const current = (await api.tenants.get({ id })).notification_emails;
    return [
      ...current.filter((each) => wanted.includes(each) || !before.includes(each)),
      ...wanted.filter((each) => !before.includes(each) && !current.includes(each)),
    ];
  }

  async function save() {
    const saved = await api.tenants.update({
      id,
      notification_emails: emails && (await mergedEmails(emails)),
      failing_notice_after_s: delayS,
    });
    queries.setQueryData(["tenant", id], saved);
    // Whatever was typed during the save stays.
    setEmails((latest) => (latest === emails ? undefined : latest));
    setDelayS((latest) => (latest === delayS ? undefined : latest));
    toast.success("Notification settings saved");
  }

  return (
    <Form onSubmit={save} unsaved={isEdited}>
      <Field
        name="notification_emails"
        label="Email addresses"
        hint={canEdit ? "Enter up to 20 addresses, one per line." : "Your role cannot change these settings."}
      >
        <Textarea
          value={emails?.typed ?? notification_emails.join("\n")}
          onChange={({ target }) =>
            setEmails({ typed: target.value, before: emails?.before ?? notification_emails })
          }
          placeholder={canEdit ? "ops@example.com" : "None"}
          disabled={!canEdit}
          spellCheck={false}
          autoCapitalize="none"
        />
      </Field>
      <Field
        name="failing_notice_after_s"
        label="Notify when an endpoint has been failing for"
        hint="A successful delivery restarts this time."
      >
        <Select
          value={delayS ?? failing_notice_after_s}
          onChange={({ target }) => setDelayS(Number(target.value))}
          disabled={!canEdit}
          className="max-w-48"
        >
          {[...new Set([...DELAYS_S, failing_notice_after_s])]
            .sort((a, b) => a - b)
            .map((seconds) => (
              <option key={seconds} value={seconds}>
                {delayLabel(seconds)}
              </option>
            ))}
        </Select>
      </Field>
      {canEdit && <SubmitButton>Save changes</SubmitButton>}
    </Form>
  );
}
