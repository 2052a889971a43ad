import { createHmac } from "node:crypto";
import { PLACEHOLDER, type LegacySignature } from "@/lib/contract/schemas/legacy-signature";
import type { EndpointSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import { isPrivateKey } from "./ed25519";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import { percentEncode } from "@/lib/pipeline/delivery/request/percent-encode";

/** What a header cannot carry, or would lose at its ends. */
const UNSAFE_IN_HEADER = /[^ -~]+|^ | $/g;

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

/** Legacy headers hold one signature, so the oldest unexpired secret signs, which the receiver already has. */
export function legacySignerFor(
  { signed, algorithm, encoding, headers }: LegacySignature,
  signing: EndpointSecrets["signing"],
): LegacySigner {
  const [before = "", after = ""] = signed.split("{body}");
  const secrets = signing.filter(({ secret }) => !isPrivateKey(secret));
  return (id, timestamp, body, event) => {
    const active = secrets.findLast(({ expiresAt = Infinity }) => expiresAt > Date.now());
    if (!active) return {};
    const idempotency_key = percentEncode(event?.idempotencyKey ?? "", UNSAFE_IN_HEADER);
    const fields = { id, timestamp, type: event?.type ?? "", idempotency_key };
    const signature = createHmac(algorithm, active.secret)
      .update(fill(before, fields))
      .update(body)
      .update(fill(after, fields))
      .digest(encoding);
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [
        name.toLowerCase(),
        fill(value, { ...fields, signature }),
      ]),
    );
  };
}
