import { EditForm } from "@/components/endpoints/edit-form";
import { Loaded } from "@/components/patterns/loaded";
import { Card } from "@/components/ui/card";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { BasicFields, AdvancedSettings } from "./fields";
import { DraftContext, useDefaults, useDraftState } from "./use-draft";

export function SettingsTab({ endpoint }: { endpoint: EndpointResponse }) {
  return (
    <div className="max-w-3xl">
      <Loaded query={useDefaults()} skeleton="h-96">
        {(defaults) => <SettingsForm endpoint={endpoint} defaults={defaults} />}
      </Loaded>
    </div>
  );
}

function SettingsForm({ endpoint, defaults }: { endpoint: EndpointResponse; defaults: DeliveryConfig }) {
  const draft = useDraftState(defaults, endpoint);
  return (
    <EditForm id={endpoint.id} isEdited={draft.isEdited} patch={draft.patch} discard={draft.discard}>
      <DraftContext value={draft}>
        <Card>
          <BasicFields />
        </Card>
        <AdvancedSettings />
      </DraftContext>
    </EditForm>
  );
}
