import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";

/** What a snippet must know about its endpoint. A legacy signature is sent beside the standard one, which is checked. */
export interface Receiver {
  /** One event with its `id` and `type`, an array of such events, or any JSON with those two in headers. */
  body: "event" | "batch" | "other";
  ed25519: boolean;
}

export type BodyConfig = Pick<DeliveryConfig, "format" | "batch" | "transformation">;

export function bodyOf({ format, batch, transformation }: BodyConfig): Receiver["body"] {
  if (batch) return "batch";
  return !transformation && (format === "envelope" || format === "cloudevents") ? "event" : "other";
}
