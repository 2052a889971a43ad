import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { SITE_HEADER, type Site } from "@/lib/contract/site";
import type { Settings } from "@/lib/platform/config/settings";

const FIXED_HEADERS = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=(), payment=(), usb=()",
  "referrer-policy": "no-referrer",
  "strict-transport-security": "max-age=31536000",
  "x-content-type-options": "nosniff",
};

export function setPageHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  settings: Settings,
  dev: boolean,
): void {
  const site: Site = {
    ...settings.brand,
    embedOrigins: settings.embedOrigins,
    singleSignOn: settings.oidc?.name,
    sendsMail: Boolean(settings.smtpUrl),
  };
  request.headers[SITE_HEADER] = encodeURIComponent(JSON.stringify(site));
  const isPortal = /^\/portal(\/|$)/.test(URL.parse(request.url!, "http://host")?.pathname ?? "");
  const embedders = isPortal ? settings.embedOrigins : [];
  if (embedders.length === 0) response.setHeader("x-frame-options", "DENY");
  const policy = contentSecurityPolicy(site, embedders, dev);
  // Next.js takes the nonce for its own tags from this header of the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  for (const [name, value] of Object.entries(FIXED_HEADERS)) response.setHeader(name, value);
}

function contentSecurityPolicy({ logoUrl }: Site, embedders: string[], dev: boolean): string {
  const nonce = `'nonce-${randomBytes(16).toString("base64")}'`;
  return [
    "default-src 'none'",
    // Hot reloading evaluates modules and injects styles.
    `script-src ${nonce} 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : nonce}`,
    `img-src 'self' data:${logoUrl ? ` ${new URL(logoUrl).origin}` : ""}`,
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    `frame-ancestors ${embedders.join(" ") || "'none'"}`,
  ].join("; ");
}
