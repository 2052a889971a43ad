import { useQuery } from "@tanstack/react-query";
import { allPages } from "@/components/patterns/all-pages";
import { useApi, useMe } from "@/components/auth/session";
import type { RawJson } from "@/sdk";

export interface KnownType {
  name: string;
  description?: string;
  example?: RawJson | null;
  deprecated?: boolean;
  /** Newest first. */
  versions?: string[];
  last_event_id?: string;
  last_published_at?: string;
}

/** The event catalog merged with the types of the tenant's recent events, by name. */
export function useKnownTypes() {
  const api = useApi();
  const { id } = useMe().tenant!;
  return useQuery({
    queryKey: ["known-event-types"],
    staleTime: 30_000,
    async queryFn() {
      const [catalog, recent] = await Promise.all([
        allPages((page) => api.eventTypes.list(page)),
        api.eventTypes.recent({ id }),
      ]);
      const types = new Map<string, KnownType>();
      for (const type of [...catalog, ...recent.data])
        types.set(type.name, { ...types.get(type.name), ...type });
      return [...types.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
    },
  });
}

export const matchesSearch = ({ name, description = "" }: KnownType, search: string) =>
  `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase());
