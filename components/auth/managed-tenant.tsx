import { ChoiceFilter } from "@/components/patterns/filter-bar";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApiQuery, useMe } from "@/components/auth/session";

/** The tenant whose users and keys are shown. Undefined for an admin who has selected no tenant. */
export function useManagedTenant(): string | undefined {
  const [{ tenant }] = useUrlState(["tenant"]);
  return useMe().tenant?.id ?? tenant;
}

export function TenantFilter() {
  const [{ tenant }, change] = useUrlState(["tenant"]);
  const { data } = useApiQuery(["tenant-choices"], (api) => api.tenants.list({ limit: 250 }));
  return (
    <ChoiceFilter
      label="Tenant"
      freeText
      options={data?.data.map(({ id, name }) => ({ value: id, label: `${name} (${id})` })) ?? []}
      value={tenant}
      onChange={(tenant) => change({ tenant })}
    />
  );
}
