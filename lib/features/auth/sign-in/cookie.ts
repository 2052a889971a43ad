import type { Settings } from "@/lib/platform/config/settings";

/** Over HTTPS, the prefix keeps a sibling subdomain from setting the cookie. */
export function cookieFor({ publicUrl }: Settings, purpose: string) {
  const secure = Boolean(publicUrl?.startsWith("https:"));
  const options = { httpOnly: true, sameSite: "lax", path: "/", secure } as const;
  return { name: `${secure ? "__Host-" : ""}hookhaul.${purpose}`, options };
}
