import type { Operation, ResponseOf, RequestOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { parseWithRawJson, RawJson } from "@/lib/contract/raw-json";
import { ApiError } from "./errors";
import { prepare, withIdempotency, type Fields } from "./request";
import { sendWithRetries } from "./send";

interface RetryOptions {
  /** How many times to retry after a connection error, a 429 or a 5xx. Defaults to 5. */
  retries?: number;
  /** The timeout for each try. Defaults to 75,000, which is longer than any test event or long poll. */
  timeoutMs?: number;
}

export interface ClientOptions extends RetryOptions {
  /** Where Hookhaul is served, such as http://127.0.0.1:3000. */
  url: string;
  /** An API key or a portal link's token. Hookhaul's own pages leave it out, and send their cookie. */
  key?: string;
  /** Extra headers for every request. */
  headers?: Record<string, string>;
}

export interface RequestOptions extends RetryOptions {
  /** Defaults to a random key. Pass your own if your program may make the same call again. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

interface Page<Item> {
  data: Item[];
  next_cursor: string | null;
}

/** Await a list for one page, or use `for await` to iterate over the items of all pages. */
type Result<Body> = [Body] extends [Page<infer Item>] ? Promise<Body> & AsyncIterable<Item> : Promise<Body>;

type Method<Op> =
  object extends RequestOf<Op>
    ? (request?: RequestOf<Op>, options?: RequestOptions) => Result<ResponseOf<Op>>
    : (request: RequestOf<Op>, options?: RequestOptions) => Result<ResponseOf<Op>>;

type Groups = typeof operations;
export type Client = {
  [Group in keyof Groups]: { [Name in keyof Groups[Group]]: Method<Groups[Group][Name]> };
};

/** A method for every route. Each takes path, query and body fields in one object. */
export function createClient(client: ClientOptions): Client {
  if (!/^https?:\/\/[^/]/i.test(client.url)) {
    throw new TypeError("Set url to Hookhaul's base URL, such as http://127.0.0.1:3000.");
  }
  const methodFor =
    (operation: Operation) =>
    (request: Fields = {}, options: RequestOptions = {}) => {
      const response = call(client, operation, request, options);
      if (!operation.query?.shape.cursor) return response;
      const pageAt = (cursor: string) => call(client, operation, { ...request, cursor }, options);
      return Object.assign(response, { [Symbol.asyncIterator]: () => itemsOf(response, pageAt) });
    };
  return mapValues(operations, (group: Record<string, Operation>) =>
    mapValues(group, methodFor),
  ) as unknown as Client;
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

async function* itemsOf(first: Promise<unknown>, pageAt: (cursor: string) => Promise<unknown>) {
  for (let next = first; ;) {
    const { data, next_cursor } = (await next) as Page<unknown>;
    yield* data;
    if (!next_cursor) return;
    next = pageAt(next_cursor);
  }
}

async function call(client: ClientOptions, operation: Operation, given: Fields, options: RequestOptions) {
  const { retries = client.retries ?? 5, timeoutMs = client.timeoutMs ?? 75_000, signal } = options;
  const [fields, idempotencyKey] =
    retries > 0 ? withIdempotency(operation, given, options.idempotencyKey) : [given, options.idempotencyKey];
  const request = prepare(client.url, operation, fields);
  for (const [name, value] of Object.entries(client.headers ?? {})) request.headers.set(name, value);
  if (client.key !== undefined) request.headers.set("authorization", `Bearer ${client.key}`);
  if (idempotencyKey) request.headers.set("idempotency-key", idempotencyKey);

  const text = await sendWithRetries(request, { retries, timeoutMs, signal });
  if (operation.rawJsonResponse) return new RawJson(text);
  try {
    return operation.response && parseWithRawJson(text, operation.rawJsonInResponse ?? [], { nulls: false });
  } catch {
    throw new ApiError(200, { detail: `The response is not JSON. Check that Hookhaul is at ${client.url}.` });
  }
}
