import type { FieldError } from "@/lib/contract/errors";
import type { Operation, ReplyOf, RequestOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { parseKeeping, RawJson, stringifyKeeping } from "@/lib/contract/raw-json";
import type { Problem } from "@/lib/contract/schemas/problem";

export interface ClientOptions {
  /** Where Hookhaul is served, such as http://127.0.0.1:3000. */
  url: string;
  /** An API key or a portal link's token. Hookhaul's own pages leave it out, and send their cookie. */
  key?: string;
}

export interface RequestOptions {
  idempotencyKey?: string;
  signal?: AbortSignal;
}

type Method<Op> =
  object extends RequestOf<Op>
    ? (request?: RequestOf<Op>, options?: RequestOptions) => Promise<ReplyOf<Op>>
    : (request: RequestOf<Op>, options?: RequestOptions) => Promise<ReplyOf<Op>>;

type Groups = typeof operations;
export type Client = {
  [Group in keyof Groups]: { [Name in keyof Groups[Group]]: Method<Groups[Group][Name]> };
};

/** A reply other than 2xx. `code` is missing when it came from something in between, such as a proxy. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly code: Problem["code"] | undefined;
  readonly errors: FieldError[];

  constructor(
    readonly status: number,
    problem?: Problem,
    /** When the same request may succeed. */
    readonly retryAfterS?: number,
  ) {
    super(problem?.detail ?? `The server answered with status ${status}.`);
    this.code = problem?.code;
    this.errors = problem?.errors ?? [];
  }
}

/** A method for every route. Each takes path, query and body fields in one object. */
export function createClient(client: ClientOptions): Client {
  return mapValues(operations, (group: Record<string, Operation>) =>
    mapValues(
      group,
      (operation) =>
        (request = {}, options = {}) =>
          call(client, operation, request, options),
    ),
  ) as unknown as Client;
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

async function call(
  client: ClientOptions,
  operation: Operation,
  request: Record<string, unknown>,
  { idempotencyKey, signal }: RequestOptions,
): Promise<unknown> {
  const fields = { ...request };
  const path = operation.path.replace(/\{(\w+)\}/g, (_match, name: string) => {
    delete fields[name];
    const value = String(request[name] ?? "");
    // A URL drops these segments, which would turn the request into one for another route.
    if (/^\.{0,2}$/.test(value)) throw new TypeError(`Give "${name}" for ${operation.path}.`);
    return encodeURIComponent(value);
  });
  const url = new URL(client.url.replace(/\/+$/, "") + path);
  const headers = new Headers(client.key === undefined ? {} : { authorization: `Bearer ${client.key}` });
  if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);
  if (operation.body) headers.set("content-type", "application/json");
  for (const [name, value] of Object.entries(operation.body ? {} : fields)) {
    if (value != null) url.searchParams.set(name, String(value));
  }
  const body = operation.body && stringifyKeeping(fields);

  const response = await fetch(url, { method: operation.method, headers, body, signal });
  const text = await response.text();
  if (!response.ok) {
    const isProblem = response.headers.get("content-type")?.startsWith("application/problem+json");
    const retryAfterS = Number(response.headers.get("retry-after")) || undefined;
    throw new ApiError(response.status, isProblem ? (JSON.parse(text) as Problem) : undefined, retryAfterS);
  }
  if (operation.verbatimReply) return new RawJson(text);
  return operation.reply && parseKeeping(text, operation.verbatimInReply ?? [], { nulls: false });
}
