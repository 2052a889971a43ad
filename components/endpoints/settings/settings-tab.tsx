import { EditForm } from "@/components/endpoints/edit-form";
import { Loaded } from "@/components/patterns/loaded";
import { Card } from "@/components/ui/card";
import type { EndpointReply } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { AddressFields, FoldedSettings } from "./fields";
import { useDefaults, useDraft } from "./use-draft";

export function SettingsTab({ endpoint }: { endpoint: EndpointReply }) {
  return (
    <div className="max-w-3xl">
      <Loaded query={useDefaults()} skeleton="h-96">
        {(defaults) => <SettingsForm endpoint={endpoint} defaults={defaults} />}
      </Loaded>
    </div>
  );
}

function SettingsForm({ endpoint, defaults }: { endpoint: EndpointReply; defaults: DeliveryConfig }) {
  const draft = useDraft(defaults, endpoint);
  return (
    <EditForm id={endpoint.id} isEdited={draft.isEdited} patch={draft.patch} discard={draft.discard}>
      <Card>
        <AddressFields draft={draft} />
      </Card>
      <FoldedSettings draft={draft} />
    </EditForm>
  );
}
