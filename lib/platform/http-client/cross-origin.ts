import type { Exchange, OutboundRequest, Send } from "./exchange";
import { tlsIdentityOf, type TlsIdentity } from "./tls-identity";

const UNKNOWN_CA_ERRORS = ["certificate_untrusted", "certificate_incomplete_chain"];

/**
 * Sends to a server other than the receiver. The receiver's pins do not apply there, and its certificate may be from the
 * receiver's CA or a public CA. Both are tried, since a context that trusts both would copy every public root.
 */
export async function sendToOtherOrigin(
  send: Send,
  request: OutboundRequest,
  { owner, tls }: Pick<TlsIdentity, "owner" | "tls">,
): Promise<Exchange> {
  const { ca, client_cert, client_key } = tls;
  const first = await send({ ...request, identity: tlsIdentityOf(owner, { ca, client_cert, client_key }) });
  if (!ca || !UNKNOWN_CA_ERRORS.includes(first.failure?.type ?? "")) return first;
  const identity = tlsIdentityOf(owner, { client_cert, client_key });
  return send({ ...request, identity, spentMs: first.durationMs });
}
