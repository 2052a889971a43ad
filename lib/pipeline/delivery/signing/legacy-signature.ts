import { createHmac } from "node:crypto";
import { PLACEHOLDER, type LegacySignature } from "@/lib/contract/schemas/legacy-signature";
import type { EndpointSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import { isPrivateKey } from "./ed25519";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import { percentEncode } from "@/lib/pipeline/delivery/request/percent-encode";

/** What a header cannot carry, or would lose at its ends. */
const NOT_FOR_A_HEADER = /[^ -~]+|^ | $/g;

export type SignedEvent = Pick<Message, "type" | "idempotencyKey">;

export type LegacySigner = (
  id: string,
  timestamp: string,
  body: Buffer,
  event: SignedEvent | undefined,
) => Record<string, string>;

const fill = (template: string, values: Record<string, string>) =>
  template
    .split(PLACEHOLDER)
    .map((part, index) => (index % 2 === 1 ? values[part] : part))
    .join("");

/** These headers have room for one signature, so the oldest live secret signs: it is the one that the receiver has. */
export function legacySignerFor(
  { signed, algorithm, encoding, headers }: LegacySignature,
  signing: EndpointSecrets["signing"],
): LegacySigner {
  const [before = "", after = ""] = signed.split("{body}");
  const secrets = signing.filter(({ secret }) => !isPrivateKey(secret));
  return (id, timestamp, body, event) => {
    const live = secrets.findLast(({ expiresAt = Infinity }) => expiresAt > Date.now());
    if (!live) return {};
    const idempotency_key = percentEncode(event?.idempotencyKey ?? "", NOT_FOR_A_HEADER);
    const facts = { id, timestamp, type: event?.type ?? "", idempotency_key };
    const signature = createHmac(algorithm, live.secret)
      .update(fill(before, facts))
      .update(body)
      .update(fill(after, facts))
      .digest(encoding);
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [
        name.toLowerCase(),
        fill(value, { ...facts, signature }),
      ]),
    );
  };
}
