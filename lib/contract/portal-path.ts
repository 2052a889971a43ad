/** "/endpoints" and "/portal/endpoints" name the same page. Returns the first form. */
export const withinPortal = (path: string) => path.replace(/^\/portal(?=$|[/?])/, "").replace(/^\/?/, "/");

/** The page's path and query on Hookhaul's host, or undefined if `path` does not name a place in the portal. */
export function portalPage(path: string): string | undefined {
  if (!/^\/(?!\/)[^#\\]*$/.test(path)) return undefined;
  const { pathname, search } = new URL(`/portal${withinPortal(path)}`, "http://host");
  return pathname.startsWith("/portal/") ? pathname.replace(/\/+$/, "") + search : undefined;
}
