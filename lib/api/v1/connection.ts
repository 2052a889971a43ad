import type { HttpBindings } from "@hono/node-server";
import { actorOf } from "@/lib/api/visitor";
import type { Operation } from "@/lib/contract/operation";
import { authorize } from "@/lib/services/access/actor";
import type { Connection, Context } from "@/lib/services/service";

export function connectionOf(context: Context, operation: Operation, env: HttpBindings): Connection {
  const hungUp = new AbortController();
  if (env.incoming.socket.destroyed) hungUp.abort();
  env.outgoing.once("close", () => hungUp.abort());
  return {
    gone: hungUp.signal,
    checkAccess: async () => authorize(await actorOf(context, env.incoming), operation.permission),
  };
}
