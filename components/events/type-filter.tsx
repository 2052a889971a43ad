import { ChoiceFilter } from "@/components/patterns/filter-bar";
import { useApiQuery } from "@/components/auth/session";

interface TypeFilterProps {
  /** The types on the page, which may be missing from the event catalog. */
  seen: string[] | undefined;
  value: string | undefined;
  onChange(type: string | undefined): void;
}

export function TypeFilter({ seen = [], ...choice }: TypeFilterProps) {
  const catalog = useApiQuery(
    ["event-types", "suggested"],
    async (api) => (await api.eventTypes.list({ limit: 250 })).data.map(({ name }) => name),
    { staleTime: 60_000 },
  );
  const types = [...new Set([...seen, ...(catalog.data ?? [])])].sort();
  return (
    <ChoiceFilter
      label="Event type"
      freeText
      options={types.map((type) => ({ value: type, label: type }))}
      {...choice}
    />
  );
}
