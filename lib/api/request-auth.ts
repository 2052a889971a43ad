import type { IncomingMessage } from "node:http";
import { parse } from "hono/utils/cookie";
import ipaddr from "ipaddr.js";
import { forbidden, unauthenticated } from "@/lib/contract/errors";
import { USER_HEADER } from "@/lib/contract/permissions";
import type { Settings } from "@/lib/platform/config/settings";
import type { Actor } from "@/lib/features/auth/actor";
import { cookieFor } from "@/lib/features/auth/sign-in/cookie";
import type { Context } from "@/lib/features/common/service";

export const baseUrlOf = ({ publicUrl }: Settings, { headers }: IncomingMessage) =>
  publicUrl ?? `http://${headers.host}`;

export function sessionTokenOf(settings: Settings, { headers }: IncomingMessage): string | undefined {
  const { name } = cookieFor(settings, "session");
  return parse(headers.cookie ?? "", name)[name];
}

/** An API key or a portal token takes precedence over a session cookie. */
export function authenticateRequest(
  { authenticator, settings }: Pick<Context, "authenticator" | "settings">,
  request: IncomingMessage,
): Promise<Actor> {
  const { authorization } = request.headers;
  const key = /^Bearer +(\S.{0,511})$/i.exec(authorization ?? "")?.[1];
  if (key) return authenticator.byKey(key, () => clientAddressOf(settings, request));
  const session = authorization === undefined && sessionTokenOf(settings, request);
  if (!session) {
    throw unauthenticated('Send an API key in the header "Authorization: Bearer <key>".');
  }
  checkOrigin(settings, request);
  return authenticator.bySession(session).then((user) => checkSameUser(user, request));
}

/** All windows of a browser share one cookie, so a sign-in in one window changes the user of the pages in the others. */
function checkSameUser(user: Actor, { headers }: IncomingMessage): Actor {
  if ((headers[USER_HEADER] ?? user.id) === user.id) return user;
  throw forbidden(
    "You signed in to another account after this page was opened, so nothing was changed. Sign in to the first account again, or reload this page.",
  );
}

/** A browser adds its cookies to requests that other sites cause, so a change must come from Hookhaul's own pages. */
export function checkOrigin(settings: Settings, request: IncomingMessage): void {
  if (request.method === "GET" || request.method === "HEAD") return;
  const expected = URL.parse(baseUrlOf(settings, request))?.origin;
  if (expected && request.headers.origin === expected) return;
  throw forbidden(
    `This request's Origin is not ${expected}. Open Hookhaul at that URL, or set HOOKHAUL_PUBLIC_URL to the URL that you use.`,
  );
}

/**
 * The address that failed authentications count against. Each proxy appends its peer to X-Forwarded-For, and the client
 * can forge every entry before those of the trusted proxies. A single IPv6 customer has a whole /64.
 */
export function clientAddressOf({ trustedProxies }: Settings, { socket, headers }: IncomingMessage): string {
  const proxies = trustedProxies.map((cidr) => ipaddr.parseCIDR(cidr));
  const forwarded = String(headers["x-forwarded-for"] ?? "").split(",");
  let address = ipaddr.process(socket.remoteAddress ?? "::");
  while (ipaddr.subnetMatch(address, { proxies }) === "proxies") {
    // Some proxies add the port.
    const peer = forwarded
      .pop()
      ?.trim()
      .replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
    if (!peer || !ipaddr.isValid(peer)) break;
    address = ipaddr.process(peer);
  }
  return address.toByteArray().slice(0, 8).join(".");
}
