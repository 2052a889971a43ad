import { skipToken, useQuery } from "@tanstack/react-query";
import { useApi, useApiQuery } from "@/components/auth/session";

/** Newest first. Makes no request for a type without versions. */
export function useVersions(type: { name: string; versions?: string[] } | undefined) {
  const api = useApi();
  const name = type?.versions?.length ? type.name : undefined;
  return useQuery({
    queryKey: ["type-versions", name],
    queryFn: name ? async () => (await api.eventTypes.versions({ name })).data : skipToken,
  });
}

/** The version that an endpoint pins, by type. */
export function usePins(id: string) {
  return useApiQuery(
    ["pins", id],
    async (api) =>
      new Map((await api.eventTypes.pins({ id })).data.map(({ name, version }) => [name, version])),
  );
}
