import { HookhaulError } from "@/lib/contract/errors";
import type { Exchange, OutboundRequest, Send } from "./exchange";
import { parseTargetUrl, type TargetUrl } from "./target-url";

const MAX_HOPS = 3;

interface Senders {
  /** To the endpoint's own origin, with its credentials. */
  sameOrigin: Send;
  /** Without credentials. */
  crossOrigin: Send;
}

/** Follows 307 and 308. A request that has left its origin stays without credentials, even if it is redirected back. */
export async function followRedirects(
  first: OutboundRequest,
  { sameOrigin, crossOrigin }: Senders,
): Promise<Exchange> {
  let [request, send] = [first, sameOrigin];
  const secrets: string[] = [];
  for (let hops = 0; ; hops++) {
    const exchange = await send(request);
    secrets.push(...(exchange.secrets ?? []));
    const { failure, response } = exchange;
    if (!failure) return { ...exchange, secrets };
    const failed = (message: string): Exchange => ({
      ...exchange,
      secrets,
      failure: {
        type: failure.type,
        message: (hops > 0 ? `Redirected to ${request.origin}. ` : "") + message,
      },
    });
    if (failure.type !== "redirect" || !response?.headers.location) return failed(failure.message);

    const { status, headers } = response;
    const target = nextTarget(request, status, headers.location!, hops);
    if (typeof target === "string") {
      return failed(`The receiver responded with ${status}, pointing to ${headers.location}. ${target}`);
    }
    if (target.origin !== first.origin) send = crossOrigin;
    request = { ...first, origin: target.origin, path: target.path, spentMs: exchange.durationMs };
  }
}

/** Where to go next, or why not. */
function nextTarget(
  from: OutboundRequest,
  status: number,
  location: string,
  hops: number,
): TargetUrl | string {
  if (status !== 307 && status !== 308)
    return "Only 307 and 308 keep the body, so use one of those or the final URL.";
  if (hops === MAX_HOPS) return `At most ${MAX_HOPS} redirects are followed: use the final URL.`;
  const base = from.origin + from.path;
  if (!URL.canParse(location, base)) return "The Location header is not a valid URL.";
  // Header bytes arrive as Latin-1, and a whole URL is not resolved, since that would re-escape a signed target.
  const text = Buffer.from(location, "latin1").toString();
  try {
    const target = parseTargetUrl(/^https?:\/\//i.test(text) ? text : new URL(text, base).href);
    if (target.credentials) return "A redirect to a URL with a user name or password is not followed.";
    const isDowngrade = from.origin.startsWith("https:") && !target.origin.startsWith("https:");
    return isDowngrade ? "A redirect from HTTPS to plain HTTP is not followed." : target;
  } catch (error) {
    return (
      (error instanceof HookhaulError && error.errors?.[0]?.message) ||
      "The Location header is not a valid URL."
    );
  }
}
