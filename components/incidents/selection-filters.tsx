import { TenantFilter } from "@/components/auth/managed-tenant";
import { useApiQuery } from "@/components/auth/session";
import { causeLabel } from "@/components/deliveries/labels";
import { endpointNameOf } from "@/components/endpoints/endpoint-names";
import { TypeFilter } from "@/components/events/type-filter";
import { allPages } from "@/components/patterns/all-pages";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { PeriodFilter } from "@/components/patterns/period-filter";
import { useUrlSelection } from "./selection";
import type { Summary } from "./use-summary";

export function SelectionFilters({ summary }: { summary: Summary | undefined }) {
  const { selection, change, clear } = useUrlSelection();
  const { tenant, cause } = selection;
  const samples = summary?.sample_events ?? [];
  const endpoints = useApiQuery(
    ["endpoints", "of tenant", tenant],
    (api) => allPages((page) => api.endpoints.list({ ...page, tenant })),
    { enabled: Boolean(tenant) },
  );
  const anyCause = { ...selection, cause: undefined };
  const causes = useApiQuery(
    ["dead-letters", "causes", anyCause],
    (api, { signal }) => api.deadLetters.causes(anyCause, { signal }),
    { enabled: Boolean(summary?.by_status.dead_lettered) },
  );
  const causeNames = new Set([cause ?? [], causes.data?.data.map(({ cause }) => cause) ?? []].flat());

  return (
    <FilterBar onClear={Object.keys(selection).length > 0 && clear}>
      <TypeFilter
        seen={samples.map(({ type }) => type)}
        value={selection.event_type}
        onChange={(event_type) => change({ event_type })}
      />
      <PeriodFilter label="Created" value={selection} onChange={change} />
      <ChoiceFilter
        label="Tag"
        freeText
        options={[...new Set(samples.flatMap(({ tags }) => tags))].map((tag) => ({ value: tag, label: tag }))}
        value={selection.tag}
        onChange={(tag) => change({ tag })}
      />
      <TenantFilter />
      <ChoiceFilter
        label="Endpoint"
        freeText
        options={endpoints.data?.map((each) => ({ value: each.id, label: endpointNameOf(each) })) ?? []}
        value={selection.endpoint_id}
        onChange={(endpoint_id) => change({ endpoint_id })}
      />
      <ChoiceFilter
        label="Dead-letter cause"
        freeText
        options={[...causeNames].map((value) => ({ value, label: causeLabel(value) }))}
        value={cause}
        onChange={(cause) => change({ cause })}
      />
    </FilterBar>
  );
}
