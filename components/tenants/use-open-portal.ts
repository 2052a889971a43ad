import { useAction } from "@/components/patterns/use-action";
import { useApi } from "@/components/auth/session";

export const tenantPath = (id: string) => `/admin/tenants/${encodeURIComponent(id)}`;

/** Goes to a page of a tenant's portal, by a link that the audit log records. */
export function useOpenPortal() {
  const api = useApi();
  return useAction(async ({ tenant, path }: { tenant: string; path: string }) => {
    const { url } = await api.tenants.createPortalLink({ id: tenant });
    location.assign(path + new URL(url).hash);
  });
}
