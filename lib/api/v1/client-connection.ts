import type { HttpBindings } from "@hono/node-server";
import { authenticateRequest } from "@/lib/api/request-auth";
import type { Operation } from "@/lib/contract/operation";
import { authorize } from "@/lib/features/auth/actor";
import type { ClientConnection, Context } from "@/lib/features/common/service";

export function clientConnectionOf(
  context: Context,
  operation: Operation,
  env: HttpBindings,
): ClientConnection {
  const disconnect = new AbortController();
  if (env.incoming.socket.destroyed) disconnect.abort();
  env.outgoing.once("close", () => disconnect.abort());
  return {
    disconnected: disconnect.signal,
    checkAccess: async () =>
      authorize(await authenticateRequest(context, env.incoming), operation.permission),
  };
}
