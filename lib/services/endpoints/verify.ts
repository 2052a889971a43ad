import { randomBytes } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { USER_AGENT } from "@/lib/engine/webhook/attempt";
import { destinationOf, type Destination } from "@/lib/engine/webhook/destination";
import type { Actor } from "@/lib/services/access/actor";
import { service, type Context } from "@/lib/services/service";
import { pushedTo } from "./kind";
import { presentEndpoint } from "./present";
import { changeEndpoint, findEndpoint, type EndpointRecord } from "./record";
import { sendTest, testMessage } from "./send-test";

export const NOT_YET_VERIFIED = "The URL has not been verified yet. Verify it to start deliveries.";

export const verifyEndpoint = service(operations.endpoints.verify, async ({ id }, { actor }, context) => {
  const endpoint = pushedTo(await findEndpoint(context.db, actor, id));
  if (!endpoint.verification) {
    throw new HookhaulError(
      "conflict",
      'This endpoint asks for no verification. Set verify_url to true or "post".',
    );
  }
  return presentEndpoint(context, await verify(context, actor, endpoint), actor);
});

/** Checks the URL, with no transaction open meanwhile, and records the result. */
export async function verify(
  context: Context,
  actor: Actor,
  endpoint: EndpointRecord,
): Promise<EndpointRecord> {
  const destination = destinationOf(context, endpoint);
  const failure =
    endpoint.verification === "post"
      ? (await sendTest(context, endpoint.tenantId, destination, await testMessage(context.db))).failure
          ?.message
      : await challenge(destination);

  return changeEndpoint(context, actor, publicId("ep", endpoint.id), async (change) => {
    // An edit in the meantime has run its own check, and this result says nothing about the new URL.
    const { kind, url, verification } = change.endpoint;
    if (kind !== "push" || url !== endpoint.url || !verification) return change.endpoint;
    await change.write({ unverifiedReason: failure ? `Verification failed. ${failure}` : null });
    await change.touchLane({ mend: !failure });
    await change.audit(failure ? "endpoint.verification_failed" : "endpoint.verified", { url: endpoint.url });
    return change.reload();
  });
}

/** Gives the reason if the receiver does not echo a token. */
async function challenge(destination: Destination): Promise<string | undefined> {
  const { origin, path, secretHeaders, config, redact } = destination;
  const token = randomBytes(16).toString("hex");
  const exchange = await destination.send({
    method: "GET",
    origin,
    path: `${path}${path.includes("?") ? "&" : "?"}challenge=${token}`,
    headers: { "user-agent": USER_AGENT, ...secretHeaders },
    timeoutMs: config.timeout_ms,
  });
  if (exchange.failure) return redact(exchange).failure!.message;
  if (tokenIn(exchange.reply!.body.toString().trim()) === token) return undefined;
  return 'The reply did not echo the challenge. Answer the GET with its "challenge" parameter, as the body or as {"challenge": "..."}.';
}

function tokenIn(body: string): unknown {
  try {
    return (JSON.parse(body) as { challenge?: unknown }).challenge ?? body;
  } catch {
    return body;
  }
}
