"use client";

import { Lock } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { TypePicker } from "@/components/event-types/type-picker";
import { useTypeSelection } from "@/components/event-types/use-type-selection";
import { useTransformationCheck } from "@/components/transformations/use-transformation-check";
import { EmptyState } from "@/components/patterns/empty-state";
import { Field, Form, LockedWhileSaving, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi, useCan } from "@/components/auth/session";
import { buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { Checkbox, CodeInput } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { ActionBar, ACTION_BAR_SCROLL_MARGIN } from "./action-bar";
import { BasicFields, AdvancedSettings } from "./settings/fields";
import { DraftContext, useDefaults, useDraftState } from "./settings/use-draft";

export function NewEndpointPage() {
  const defaults = useDefaults();
  return (
    <Page title="Add an endpoint" parent={{ title: "Endpoints", href: "/portal/endpoints" }}>
      {useCan("manage_endpoints") ? (
        <Loaded query={defaults} skeleton="h-96 max-w-3xl">
          {(defaults) => <NewEndpointForm defaults={defaults} />}
        </Loaded>
      ) : (
        <Card>
          <EmptyState
            icon={Lock}
            title="Your role has read-only access"
            detail="Ask a member or an owner to add an endpoint."
          />
        </Card>
      )}
    </Page>
  );
}

function NewEndpointForm({ defaults }: { defaults: DeliveryConfig }) {
  const api = useApi();
  const router = useRouter();
  const [{ event_type = "*" }] = useUrlState(["event_type"]);
  const eventTypes = useTypeSelection([event_type]);
  const [createdId, setCreatedId] = useState<string>();
  const draft = useDraftState(defaults);
  const check = useTransformationCheck(draft);

  async function create({ secret = "", paused }: Record<string, string>) {
    // The form is still there while the next page loads, and a second click must not create a duplicate.
    if (createdId) return;
    const settings = { ...draft.patch(), event_types: eventTypes.read() };
    await check.confirm();
    const { id } = await api.endpoints.create({
      ...settings,
      secret: secret.trim() || undefined,
      paused: Boolean(paused),
    });
    setCreatedId(id);
    toast.success("Endpoint added");
    router.push(`/portal/endpoints/${id}`);
  }

  return (
    <Form
      onSubmit={create}
      unsaved={createdId ? false : draft.isEdited || eventTypes.isEdited || undefined}
      className={`max-w-3xl ${ACTION_BAR_SCROLL_MARGIN}`}
    >
      <DraftContext value={draft}>
        <LockedWhileSaving>
          <Card>
            <BasicFields />
            <TypePicker selection={eventTypes} />
          </Card>
          <AdvancedSettings>
            <Disclosure summary="Migrate from another provider">
              <Field
                name="secret"
                label="Signing secret"
                optional
                hint="Enter the secret that your server already uses, or leave blank to generate a new secret."
              >
                <CodeInput placeholder="whsec_…" />
              </Field>
              <Checkbox
                name="paused"
                label="Start paused"
                hint="Deliveries wait until you resume the endpoint."
              />
            </Disclosure>
          </AdvancedSettings>
        </LockedWhileSaving>
      </DraftContext>
      {check.dialog}
      <ActionBar pinned>
        <Link href="/portal/endpoints" className={buttonClass("secondary")}>
          Cancel
        </Link>
        <SubmitButton {...(createdId && { pending: true })}>Add endpoint</SubmitButton>
      </ActionBar>
    </Form>
  );
}
