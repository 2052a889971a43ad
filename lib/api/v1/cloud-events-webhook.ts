import type { Handler } from "hono";
import type { ApiEnv } from "@/lib/api/env";
import { HookhaulError } from "@/lib/contract/errors";
import { carriesCloudEvents } from "./cloud-events";

const OTHER_EVENT_FORMAT = /^application\/cloudevents(-batch)?\+(?!json\s*(;|$))/i;

/**
 * Responds to the validation request of the CloudEvents webhook specification. Consent grants no access, since each
 * publish still needs a key, so every sender gets consent.
 */
export const handleValidationRequest: Handler<ApiEnv> = ({ req }) => {
  const origin = req.header("webhook-request-origin");
  const consent = origin && { "webhook-allowed-origin": origin, "webhook-allowed-rate": "*" };
  return new Response(null, { headers: { allow: "POST, OPTIONS", ...consent } });
};

/** Adds what that specification requires of a delivery target: a 415 for other formats, and a key in `access_token`. */
export function asWebhookTarget(publish: Handler<ApiEnv>): Handler<ApiEnv> {
  return (c, next) => {
    const { headers } = c.env.incoming;
    if (!carriesCloudEvents(headers)) return publish(c, next);
    if (OTHER_EVENT_FORMAT.test(headers["content-type"] ?? "")) {
      throw new HookhaulError(
        "unsupported_media_type",
        "Hookhaul reads only the JSON format of CloudEvents. Send application/cloudevents+json, or use binary mode.",
      );
    }
    const token = c.req.query("access_token");
    if (token) headers.authorization ??= `Bearer ${token}`;
    return publish(c, next);
  };
}
