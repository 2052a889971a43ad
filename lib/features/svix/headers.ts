import { publicId } from "@/lib/contract/ids";
import { MASK } from "@/lib/contract/limits";
import { decryptSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { mayReadSecrets } from "@/lib/features/auth/url-masking";
import { findEndpoint, type EndpointRecord } from "@/lib/features/endpoints/store";
import type { Context } from "@/lib/features/common/service";

type HeaderPatch = Record<string, string | null>;

const CREDENTIAL = /^(authorization|www-authenticate|x-api-key|x-auth-token)$/i;

/** It covers the value, so that a header is hidden again once Hookhaul's own API has changed it. */
const digestOf = ({ vault }: Context, endpointId: string, [name, value]: [string, string | null]) =>
  Buffer.from(vault.digest(`${endpointId} ${name.toLowerCase()} ${value}`)).toString("base64");

/** The headers whose values this actor may read, and the names of the others. */
export function visibleHeaders(context: Context, actor: Actor, endpoint: EndpointRecord) {
  const all = Object.entries(decryptSecrets(context.vault, endpoint).headers);
  const isShown = (header: [string, string]) =>
    mayReadSecrets(actor) &&
    !CREDENTIAL.test(header[0]) &&
    endpoint.svixHeaderDigests.includes(digestOf(context, endpoint.id, header));
  return {
    headers: Object.fromEntries(all.filter(isShown)),
    sensitive: all.filter((header) => !isShown(header)).map(([name]) => name),
  };
}

/** What a PUT removes unless it is given again. A header that Svix would show and Hookhaul hides is not among them. */
export function replaceableHeaders(context: Context, actor: Actor, endpoint: EndpointRecord): string[] {
  const { headers, sensitive } = visibleHeaders(context, actor, endpoint);
  return [...Object.keys(headers), ...sensitive.filter((name) => CREDENTIAL.test(name))];
}

/** For `Caller.withEndpoint`. Records that these headers were set through the Svix API. */
export function markSvixHeadersHook(context: Context, actor: Actor, patch: HeaderPatch) {
  return async (transaction: Store, id: string): Promise<void> => {
    const endpoint = await findEndpoint(transaction, actor, publicId("ep", id));
    const given = Object.entries(patch).filter(([, value]) => value !== null && value !== MASK);
    const marked = Object.entries(decryptSecrets(context.vault, endpoint).headers)
      .map((header) => digestOf(context, id, header))
      .filter((digest) => endpoint.svixHeaderDigests.includes(digest));
    const digests = new Set([...marked, ...given.map((header) => digestOf(context, id, header))]);
    await transaction.prisma.endpoint.updateMany({
      where: { id },
      data: { svixHeaderDigests: [...digests] },
    });
  };
}
