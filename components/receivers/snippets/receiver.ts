import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";

/** What a snippet must know about its endpoint. A legacy signature is sent beside the standard one, which is checked. */
export interface Receiver {
  /** One event with its `id` and `type`, an array of such events, or any JSON with those two in headers. */
  body: "event" | "batch" | "other";
  ed25519: boolean;
  /** Which check of the URL it must answer. The check with a test event needs no code of its own. */
  verifyUrl?: EndpointResponse["verify_url"] | undefined;
  /** Part of the key for a handshake with Ed25519. */
  endpointId?: string | undefined;
}

export const receiverOf = ({ id, config, public_key, verify_url }: EndpointResponse): Receiver => ({
  body: bodyOf(config),
  ed25519: Boolean(public_key),
  verifyUrl: verify_url,
  endpointId: id,
});

type BodyConfig = Pick<DeliveryConfig, "format" | "batch" | "transformation">;

export function bodyOf({ format, batch, transformation }: BodyConfig): Receiver["body"] {
  if (batch) return "batch";
  return !transformation && (format === "envelope" || format === "cloudevents") ? "event" : "other";
}
