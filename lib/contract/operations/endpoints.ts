import { z } from "zod";
import { DAY_S } from "@/lib/contract/durations";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { attempt } from "@/lib/contract/schemas/delivery";
import { endpoint, endpointPatch, newEndpoint } from "@/lib/contract/schemas/endpoint";
import { deliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { eventData, eventVersion } from "@/lib/contract/schemas/new-event";
import { eventType, id, page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { signatureAlgorithm, signingSecret } from "@/lib/contract/schemas/signing-key";

const params = z.object({ id: id("ep") });
const one = { path: "/v1/endpoints/{id}", params };
const action = {
  method: "POST",
  params,
  permission: "manage_endpoints",
  status: 200,
  response: endpoint,
} as const;

export const endpoints = {
  create: operation({
    method: "POST",
    path: "/v1/endpoints",
    summary: "Create an endpoint",
    permission: "manage_endpoints",
    body: newEndpoint,
    status: 201,
    response: endpoint.extend(signingSecret.shape),
  }),
  list: operation({
    method: "GET",
    path: "/v1/endpoints",
    summary: "List endpoints",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      status: endpoint.shape.status.optional(),
      ...pageQuery,
    }),
    status: 200,
    response: page(endpoint),
  }),
  get: operation({
    ...one,
    method: "GET",
    summary: "Get an endpoint",
    permission: "read",
    status: 200,
    response: endpoint,
  }),
  update: operation({
    ...one,
    method: "PATCH",
    summary: "Edit an endpoint",
    description:
      "A JSON merge patch, except that `retry_policy` is replaced whole. Pending deliveries use the new settings.",
    permission: "manage_endpoints",
    body: endpointPatch,
    status: 200,
    response: endpoint,
  }),
  delete: operation({
    ...one,
    method: "DELETE",
    summary: "Delete an endpoint",
    description: "Cancels its pending deliveries and erases its secrets. Its history stays in the log.",
    permission: "manage_endpoints",
    status: 204,
  }),
  defaults: operation({
    method: "GET",
    path: "/v1/endpoint-defaults",
    summary: "Get the default settings",
    description: "What an endpoint's `config` follows for each key that it does not set.",
    permission: "read",
    status: 200,
    response: deliveryConfig,
  }),
  pause: operation({
    ...action,
    path: "/v1/endpoints/{id}/pause",
    summary: "Pause an endpoint",
    description: "Its deliveries wait, and spend no retries.",
  }),
  resume: operation({
    ...action,
    path: "/v1/endpoints/{id}/resume",
    summary: "Resume an endpoint",
    description: "Also enables one that was disabled.",
  }),
  verify: operation({
    ...action,
    path: "/v1/endpoints/{id}/verify",
    summary: "Verify an endpoint's URL",
    description: "Runs the check that `verify_url` names. `status` and `status_reason` give the result.",
    manualSend: true,
  }),
  test: operation({
    ...action,
    path: "/v1/endpoints/{id}/test",
    summary: "Send a test event",
    description:
      'Sends once, whatever the status and subscriptions, with `"test":true` in the envelope. It is not stored.',
    body: z.strictObject({
      type: eventType.optional().meta({ description: "`webhook.test` unless given." }),
      version: eventVersion.optional().meta({ description: "The pinned or newest one unless given." }),
      data: eventData.optional().meta({ description: "The version's or type's `example` unless given." }),
    }),
    rawJsonInBody: ["data"],
    maxBodyBytes: LIMITS.dataBytes + LIMITS.bodyBytes,
    manualSend: true,
    response: attempt,
  }),
  secret: operation({
    method: "GET",
    path: "/v1/endpoints/{id}/secret",
    summary: "Read the signing secret",
    description: "Each reading goes into the audit log.",
    permission: "manage_secrets",
    params,
    status: 200,
    response: signingSecret,
  }),
  rotateSecret: operation({
    method: "POST",
    path: "/v1/endpoints/{id}/secret/rotate",
    summary: "Rotate the signing secret",
    permission: "manage_secrets",
    params,
    body: z.strictObject({
      grace_s: z
        .int()
        .min(0)
        .max(90 * DAY_S)
        .default(7 * DAY_S)
        .meta({ description: "How long older secrets go on signing, at most. 0 revokes them all at once." }),
      secret: newEndpoint.shape.secret,
      signature_algorithm: signatureAlgorithm
        .optional()
        .meta({ description: "The present one unless given." }),
    }),
    status: 200,
    response: signingSecret,
  }),
};
