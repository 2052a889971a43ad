import Link from "next/link";
import { allPages } from "@/components/patterns/all-pages";
import { ChoiceFilter } from "@/components/patterns/filter-bar";
import { withoutScheme } from "@/components/patterns/format";
import { useApiQuery } from "@/components/auth/session";
import { linkClass } from "@/components/ui/button";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

/** All of the tenant's endpoints, or undefined while they load. */
export function useEndpoints(): EndpointResponse[] | undefined {
  return useApiQuery(["endpoints", "every page"], (api) => allPages((page) => api.endpoints.list(page)), {
    staleTime: 5000,
    refetchInterval: 15_000,
  }).data;
}

export const endpointNameOf = ({ url, description }: EndpointResponse) =>
  withoutScheme(url) + (description && ` · ${description}`);

/** Falls back to the id for an endpoint that was deleted, or created after the list loaded. */
export function EndpointName({
  endpoints,
  id,
  link,
}: {
  endpoints?: EndpointResponse[];
  id: string;
  link?: boolean;
}) {
  const endpoint = endpoints?.find((each) => each.id === id);
  if (!endpoint) return endpoints && <code className="text-xs text-muted">{id}</code>;
  if (!link) return <span title={endpointNameOf(endpoint)}>{withoutScheme(endpoint.url)}</span>;
  return (
    <>
      <Link href={`/portal/endpoints/${id}`} prefetch={false} className={linkClass}>
        {endpoint.url ?? withoutScheme(null)}
      </Link>
      <span className="block text-muted">{endpoint.description}</span>
    </>
  );
}

export function EndpointFilter(props: { value: string | undefined; onChange(id: string | undefined): void }) {
  const options = useEndpoints()?.map((endpoint) => ({
    value: endpoint.id,
    label: endpointNameOf(endpoint),
  }));
  return <ChoiceFilter label="Endpoint" options={options ?? []} {...props} />;
}
