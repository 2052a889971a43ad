import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Context as HonoContext } from "hono";
import type { ApiEnv } from "@/lib/api/env";
import { problemResponse } from "@/lib/api/problem";
import { authenticateRequest, baseUrlOf, checkOrigin } from "@/lib/api/request-auth";
import { addUsage } from "@/lib/api/v1/handler";
import { invalidJsonError } from "@/lib/api/v1/input";
import { readBody } from "@/lib/api/v1/read-body";
import { HookhaulError, unauthenticated } from "@/lib/contract/errors";
import { authorize } from "@/lib/features/auth/actor";
import type { Caller, Context } from "@/lib/features/common/service";
import { serverFor } from "./server";

const MAX_BODY_BYTES = 64 * 1024;

/** Serves one MCP message. Nothing is kept between messages, so any web process can serve the next. */
export async function handleMcp({ req, env: { incoming } }: HonoContext<ApiEnv>, context: Context) {
  const headers: Record<string, string> = { "cache-control": "no-store" };
  try {
    // The protocol requires this check, against DNS rebinding.
    if (incoming.headers.origin) checkOrigin(context.settings, incoming);
    const actor = await authenticateRequest(context, incoming);
    if (actor.type !== "api_key")
      throw unauthenticated('The MCP server takes only API keys. Send "Authorization: Bearer <key>".');
    await context.rateLimits.countRequest(
      { actor, onUsage: (usage) => addUsage(headers, usage) },
      { wait: true },
    );
    authorize(actor, "read");
    const parsedBody = messageOf(await readBody(incoming, MAX_BODY_BYTES));

    // With only this scope, the use cases themselves refuse changes and mask the credentials in URLs.
    const reader: Caller = {
      actor: { ...actor, scopes: ["read"] },
      baseUrl: baseUrlOf(context.settings, incoming),
    };
    // The tools never change, and an open stream would delay a shutdown.
    const handler = createMcpHandler(() => serverFor(reader, context), { maxSubscriptions: 0 });
    const response = await handler.fetch(req.raw, { parsedBody });
    for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
    return response;
  } catch (error) {
    return problemResponse(error, context.log, headers);
  }
}

function messageOf(body: string): unknown {
  // A batch would run many tools for one request of the rate limit.
  if (body.trimStart().startsWith("["))
    throw new HookhaulError(
      "invalid_json",
      "The body is a JSON-RPC batch. Send one message in each request.",
    );
  try {
    return JSON.parse(body);
  } catch (error) {
    throw invalidJsonError(error);
  }
}
