import { causeLabel } from "@/components/deliveries/labels";
import { DescriptionList } from "@/components/patterns/description-list";
import { formatPeriod } from "@/components/patterns/period-filter";
import { useUrlState } from "@/components/patterns/use-url-state";
import { pluralize } from "@/components/patterns/format";
import type { Selection } from "@/lib/contract/schemas/selection";

const FIELDS = ["event_type", "tag", "tenant", "endpoint_id", "since", "until", "cause"] as const;

/** The `since` of a replay that has no start. A replay rejects a selection of only a tenant. */
export const BEGINNING = new Date(0).toISOString();

export const INCIDENTS_PATH = "/admin/incidents";

/** The selection in the URL. `replace` also removes the fields that its argument lacks. */
export function useUrlSelection() {
  const [selection, change, clear] = useUrlState(FIELDS);
  const replace = (next: Selection) =>
    change(Object.fromEntries(FIELDS.map((field) => [field, next[field]])));
  return { selection: selection as Selection, change, replace, clear };
}

export const selectsEverything = (selection: Selection) =>
  FIELDS.every((field) => !selection[field] || (field === "event_type" && selection[field] === "*"));

export const countDeliveries = (count: number) => pluralize(count, "delivery", "deliveries");

/** One line, such as "invoice.* · All tenants · Since May 3, 14:05:09". */
export function describeSelection(selection: Selection): string {
  const { event_type, tag, tenant, endpoint_id, cause } = selection;
  return [
    event_type ?? "All event types",
    tag && `Tag ${tag}`,
    tenant ? `Tenant ${tenant}` : !endpoint_id && "All tenants",
    endpoint_id && `Endpoint ${endpoint_id}`,
    formatPeriod(selection),
    cause && causeLabel(cause),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** For a confirmation. It also names the fields that were left open, since those widen the action. */
export function SelectionDetails({ selection }: { selection: Selection }) {
  const { event_type, tag, tenant, endpoint_id, cause } = selection;
  return (
    <div className="rounded-lg border bg-surface px-3.5 py-3">
      <DescriptionList
        items={{
          "Event type": event_type ?? <strong>All event types</strong>,
          Tag: tag,
          Tenant: tenant ?? (!endpoint_id && <strong>All tenants</strong>),
          Endpoint: endpoint_id,
          Created: formatPeriod(selection) ?? <strong>At any time</strong>,
          Cause: cause && causeLabel(cause),
        }}
      />
    </div>
  );
}
