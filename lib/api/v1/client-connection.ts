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
  const hungUp = new AbortController();
  if (env.incoming.socket.destroyed) hungUp.abort();
  env.outgoing.once("close", () => hungUp.abort());
  return {
    disconnected: hungUp.signal,
    checkAccess: async () =>
      authorize(await authenticateRequest(context, env.incoming), operation.permission),
  };
}
