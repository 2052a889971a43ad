import type { Handler } from "hono";
import type { ApiEnv } from "@/lib/api/app";
import { HookhaulError } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { stringifyKeeping } from "@/lib/contract/raw-json";
import { authorize } from "@/lib/services/access/actor";
import type { AnyService, Caller, Context } from "@/lib/services/service";
import { inputOf } from "./input";
import { readBody } from "./read-body";

/** Serves one operation: finds the caller, parses the request, calls the service and shapes its reply. */
export function handlerFor(service: AnyService, context: Context): Handler<ApiEnv> {
  const { operation } = service;
  return async ({ req, env: { incoming } }) => {
    const headers = incoming.headers as Record<string, string | undefined>;
    const actor = await context.authenticator.byKey(bearerKey(headers.authorization));
    // The service checks too; this spares reading the body of a request that it would refuse.
    authorize(actor, operation.permission);

    const caller: Caller = {
      actor,
      idempotencyKey: headers["idempotency-key"],
      traceparent: headers.traceparent,
    };
    const body = await readBody(incoming, operation.maxBodyBytes ?? LIMITS.bodyBytes);
    const result = await service(inputOf(operation, req, body) as never, caller, context);

    if (!operation.reply) return new Response(null, { status: operation.status });
    const createdNothing = operation.okWhen && (result as { createdNothing: boolean }).createdNothing;
    return new Response(stringifyKeeping(operation.reply.parse(result)), {
      status: createdNothing ? 200 : operation.status,
      headers: { "content-type": "application/json", "cache-control": "no-store" },
    });
  };
}

function bearerKey(authorization: string | undefined): string {
  const key = /^Bearer +(\S.{0,511})$/i.exec(authorization ?? "")?.[1];
  if (key) return key;
  throw new HookhaulError("unauthenticated", 'Send an API key in the header "Authorization: Bearer <key>".');
}
