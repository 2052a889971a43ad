import type { Operation } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { stringifyWithRawJson } from "@/lib/contract/raw-json";
import { ApiError, ConnectionError, type Client, type RequestOptions } from "@/sdk";
import { randomKey, type Fields } from "@/sdk/request";

/** The key of each request that the user may try again, by the resource that it changes and then by its content. */
const keys = new Map<string, Map<string, string>>();

/** For each running action, the resources that it has tried to change. */
const running = new Set<Set<string>>();

export const forgetKeys = (resources: Set<string>) => resources.forEach((resource) => keys.delete(resource));

/**
 * Runs a user's action. If a request fails, trying the action again sends the same keys, even for the steps that
 * succeeded, so nothing happens twice. The resources whose keys are kept are added to `unfinished`.
 */
export async function runAction<Result>(action: () => Promise<Result>, unfinished: Set<string>) {
  const resources = new Set<string>();
  running.add(resources);
  try {
    const result = await action();
    forgetKeys(resources);
    return result;
  } catch (error) {
    // The page's own error may be about a response, such as a failed verification, which must not be repeated.
    if (!(error instanceof ApiError || error instanceof ConnectionError)) forgetKeys(resources);
    else resources.forEach((resource) => unfinished.add(resource));
    throw error;
  } finally {
    running.delete(resources);
  }
}

type Method = (request?: Fields, options?: RequestOptions) => Promise<unknown>;

function withKey({ method, path }: Operation, send: Method): Method {
  return (request = {}, options) => {
    const resources = [...running].at(-1);
    if (!resources) return send(request, options);
    const resource = String(request.id ?? path);
    resources.add(resource);
    const known = keys.get(resource) ?? new Map<string, string>();
    const content = `${method} ${path} ${stringifyWithRawJson(request)}`;
    const earlierKey = known.get(content);
    const idempotencyKey = earlierKey ?? randomKey();
    keys.set(resource, known.set(content, idempotencyKey));

    if (method === "POST") return send(request, { idempotencyKey, ...options });
    if (method !== "DELETE" || !earlierKey) return send(request, options);
    return send(request, options).catch((error: unknown) => {
      // The earlier try deleted the resource.
      if (!(error instanceof ApiError && error.code === "not_found")) throw error;
    });
  };
}

const clients = new WeakMap<Client, Client>();

/** The same client, whose writes carry an Idempotency-Key while an action is running. */
export function withIdempotencyKeys(api: Client): Client {
  if (!clients.has(api)) {
    const groups = { ...api } as unknown as Record<string, Record<string, Method>>;
    for (const [group, members] of Object.entries<Record<string, Operation>>(operations)) {
      const methods = (groups[group] = { ...groups[group] });
      for (const [name, operation] of Object.entries(members)) {
        if (operation.method !== "GET") methods[name] = withKey(operation, methods[name]!);
      }
    }
    clients.set(api, groups as unknown as Client);
  }
  return clients.get(api)!;
}
