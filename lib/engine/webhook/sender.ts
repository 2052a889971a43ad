import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Security } from "@/lib/contract/schemas/endpoint-security";
import type { Send } from "@/lib/infra/outbound/exchange";
import { identityOf } from "@/lib/infra/outbound/identity";
import { withBearerToken } from "@/lib/infra/outbound/oauth2";
import { sendToOtherOrigin } from "@/lib/infra/outbound/other-origin";
import type { Outbound } from "@/lib/infra/outbound/outbound";
import { followRedirects } from "@/lib/infra/outbound/redirects";
import type { Runtime } from "@/lib/infra/runtime";
import { mirrored } from "./mirrored";

interface Receiver {
  id: string;
  tenantId: number;
  config: DeliveryConfig;
  security: Security | undefined;
  /** In lower case. */
  secretHeaderNames: string[];
}

/** Puts together only the steps that an endpoint uses, so that a plain one pays for none. */
export function senderFor(runtime: Pick<Runtime, "settings" | "outbound" | "log">, receiver: Receiver): Send {
  const { outbound } = runtime;
  const send = directSender(outbound, receiver);
  return outbound.mirror ? mirrored(send, outbound.mirror, runtime, receiver) : send;
}

function directSender(outbound: Outbound, { tenantId, config, security, secretHeaderNames }: Receiver): Send {
  const send: Send = (request) => outbound.send(request);
  const { http2, follow_redirects } = config;
  if (!security && !http2 && !follow_redirects) return send;

  const { tls = {}, oauth2 } = security ?? {};
  const identity = identityOf(tenantId, tls);
  const authorized = oauth2 ? withBearerToken(send, outbound.tokens, oauth2, identity) : send;
  const home: Send = (request) => authorized({ ...request, identity, http2 });
  if (!follow_redirects) return home;

  const away: Send = (request) => {
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => !secretHeaderNames.includes(name)),
    );
    return sendToOtherOrigin(send, { ...request, headers, http2 }, { owner: tenantId, tls: { ca: tls.ca } });
  };
  return (request) => followRedirects(request, { home, away });
}
