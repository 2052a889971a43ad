import { withinPortal } from "@/lib/contract/portal-path";

/**
 * Where mail sends a tenant for a page of the portal: the operator's own app if `HOOKHAUL_PORTAL_URL` is set, since
 * the tenant may have no account. Undefined if neither URL is set.
 */
export function portalUrlOf(
  { portalUrl, publicUrl }: { portalUrl?: string; publicUrl?: string },
  tenant: string,
  path: string,
): string | undefined {
  if (!portalUrl) return publicUrl && publicUrl + path;
  const page = withinPortal(path);
  const template = portalUrl.replaceAll("{tenant}", encodeURIComponent(tenant));
  const [, base = "", query = "", fragment = ""] = /^([^?#]*)(?:\?([^#]*))?(.*)$/.exec(template)!;
  const [pathname = "", pageQuery] = page.split(/\?(.*)/);
  const asValue = (part: string) => part.replaceAll("{path}", encodeURIComponent(page));
  const queries = [base.includes("{path}") && pageQuery, asValue(query)].filter(Boolean).join("&");
  return (
    base.replace(/\/?\{path\}/g, () => pathname) +
    (queries && `?${queries}`) +
    fragment.replace(/(?<!=)\/?\{path\}/g, () => page).replaceAll("{path}", encodeURIComponent(page))
  );
}
