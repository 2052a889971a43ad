import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { EditForm } from "@/components/endpoints/edit-form";
import { PinnedVersions } from "@/components/event-types/pinned-versions";
import { TypePicker } from "@/components/event-types/type-picker";
import { useTypeSelection } from "@/components/event-types/use-type-selection";
import { allPages } from "@/components/patterns/all-pages";
import { FormDialog } from "@/components/patterns/form-dialog";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useCan } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { SubscriptionResponse } from "@/lib/contract/schemas/subscription";
import { describeFilter } from "./conditions";
import { FilterDialog } from "./filter-dialog";
import { overlapOf } from "./overlap";

export function SubscriptionsTab({ endpoint }: { endpoint: EndpointResponse }) {
  const selection = useTypeSelection(endpoint.event_types);

  function patch() {
    const types = selection.read();
    return {
      add_event_types: types.filter((type) => !endpoint.event_types.includes(type)),
      remove_event_types: endpoint.event_types.filter((type) => !types.includes(type)),
    };
  }

  return (
    <div className="max-w-3xl space-y-5">
      <Card>
        <EditForm
          id={endpoint.id}
          isEdited={selection.isEdited}
          patch={patch}
          markSaved={selection.markSaved}
          discard={selection.discard}
        >
          <TypePicker selection={selection} />
        </EditForm>
      </Card>
      <FilteredSubscriptions endpoint={endpoint} />
      <PinnedVersions endpoint={endpoint} />
    </div>
  );
}

function FilteredSubscriptions({ endpoint }: { endpoint: EndpointResponse }) {
  const { id } = endpoint;
  const api = useApi();
  const canEdit = useCan("manage_endpoints");
  const [editing, setEditing] = useState<{ old?: SubscriptionResponse }>();
  const [removing, setRemoving] = useState<SubscriptionResponse>();
  const query = useQuery({
    queryKey: ["subscriptions", id],
    queryFn: () => allPages((page) => api.subscriptions.list({ id, ...page })),
    select: (all) => all.filter(({ filter }) => filter),
  });

  const row = (subscription: SubscriptionResponse) => {
    const { event_type, filter } = subscription;
    const overlap = overlapOf(endpoint, event_type);
    return (
      <li key={subscription.id} className="flex items-center gap-1 py-2.5 pr-2 pl-3">
        <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
          <p className="flex flex-wrap items-center gap-x-2">
            <code className="text-xs font-medium">{event_type}</code>
            {overlap?.isTotal && <Badge tone="warning">No effect: already subscribed without a filter</Badge>}
          </p>
          <p className="text-compact text-muted">{describeFilter(filter!.text)}</p>
          {overlap && !overlap.isTotal && (
            <p className="text-compact text-warning">
              No effect on {overlap.types}: already subscribed without a filter.
            </p>
          )}
        </div>
        {canEdit && (
          <>
            <IconButton
              icon={Pencil}
              label={`Edit the filter on ${event_type}`}
              onClick={() => setEditing({ old: subscription })}
            />
            <IconButton
              icon={Trash2}
              label={`Remove the filter on ${event_type}`}
              onClick={() => setRemoving(subscription)}
            />
          </>
        )}
      </li>
    );
  };

  return (
    <Card
      title="Filtered subscriptions"
      description="Receive additional events based on their content. An event is sent once, even if several subscriptions match."
      actions={
        canEdit && (
          <Button icon={Plus} onClick={() => setEditing({})}>
            Add filter
          </Button>
        )
      }
    >
      <Loaded query={query} skeleton="h-16">
        {(filtered) =>
          filtered.length > 0 ? (
            <ul aria-label="Filtered subscriptions" className="divide-y rounded-lg border">
              {filtered.map(row)}
            </ul>
          ) : (
            <p className="rounded-lg border border-dashed p-5 text-center text-compact text-muted">
              No filters yet. For example, add a filter to receive only payments above a certain amount.
            </p>
          )
        }
      </Loaded>
      {editing && (
        <FilterDialog endpoint={endpoint} old={editing.old} onClose={() => setEditing(undefined)} />
      )}
      {removing && (
        <FormDialog
          danger
          title={`Remove the filtered subscription to ${removing.event_type}?`}
          description="New events that match only this subscription will not be sent. Pending deliveries are not affected."
          action="Remove subscription"
          onSubmit={() => api.subscriptions.delete({ id, sub: removing.id })}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Card>
  );
}
