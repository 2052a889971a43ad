import { publicBaseUrl, localUrl } from "@/lib/platform/config/base-url";
import type { Settings } from "@/lib/platform/config/settings";

/** An admin key is shown only by the start that created it. */
export function banner(
  settings: Settings,
  dataFolder: string | undefined,
  { newKey, setupLink }: { newKey?: string; setupLink?: string },
) {
  const url = localUrl(settings);
  const keyCommand =
    process.env.npm_package_name === "hookhaul" ? "npm run hookhaul admin key" : "hookhaul admin key";
  const knownKey = settings.adminKey
    ? "the value of HOOKHAUL_ADMIN_KEY"
    : `to create a key, run \`${keyCommand}\` with the same settings`;
  const rows = {
    ...(setupLink
      ? { "Set up": `${setupLink}  (creates the first admin, within an hour)` }
      : { "Sign in": `${publicBaseUrl(settings)}/sign-in` }),
    "Admin key": newKey ? `${newKey}  (shown only this once)` : knownKey,
    Data: dataFolder ?? "in the database that DATABASE_URL names",
    "Try it": newKey ? `curl -H "Authorization: Bearer ${newKey}" ${url}/v1/tenants` : `curl ${url}/readyz`,
  };
  return bannerOf(`Hookhaul is running at ${url}`, rows);
}

export function bannerOf(title: string, rows: Record<string, string>): string {
  const table = Object.entries(rows).map(([label, value]) => `  ${label.padEnd(11)}${value}`);
  return ["", title, "", ...table, ""].join("\n");
}
