import type { z } from "zod";
import type { Permission } from "./permissions";

/** One route of the API. The server, the OpenAPI document and the SDK are all generated from these. */
export interface Operation {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** With parameters in braces, such as /v1/endpoints/{id}. */
  path: string;
  summary: string;
  description?: string;
  permission: Permission;
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodObject;
  /** Paths in the body whose values reach `body` as RawJson. */
  rawJsonInBody?: readonly string[];
  /** LIMITS.bodyBytes unless given. */
  maxBodyBytes?: number;
  /** Counts toward the tenant's rate limit on tests, verifications and single replays. */
  manualSend?: true;
  /** The request may wait for data, so the use case receives `caller.connection`. */
  longPolls?: true;
  /** Whether the Idempotency-Key is stored with the created resource, so that no idempotency record is needed. */
  handlesIdempotencyKey?(input: never): boolean;
  /** The endpoint or event whose payloads the response can contain. Erasing them erases the idempotency record. */
  payloadSourceId?(input: never): string | undefined;
  /** Defaults to 200, or to 204 for an operation without a `response`. */
  status: 200 | 201 | 202 | 204;
  /** When the status is 200 instead of `status`, because nothing was created. */
  okWhen?: string;
  /** An allowlist: fields that the schema omits are not sent. */
  response?: z.ZodType;
  /** The whole response is JSON that a user published, which the SDK returns as RawJson. */
  rawJsonResponse?: true;
  /** Paths in the response whose values the SDK returns as RawJson, unless they are null. */
  rawJsonInResponse?: readonly string[];
}

export const operation = <const Op extends Omit<Operation, "status"> & Partial<Operation>>(
  definition: Op,
): Op & Pick<Operation, "status"> => ({ status: definition.response ? 200 : 204, ...definition });

type Part<Op, Key extends string, Side extends "input" | "output"> =
  Op extends Record<Key, z.ZodType> ? Op[Key]["_zod"][Side] : unknown;

/** What a caller passes: path, query and body fields side by side. */
export type RequestOf<Op> = Part<Op, "params", "input"> &
  Partial<Part<Op, "query", "output">> &
  Part<Op, "body", "input">;

/** The request after validation, with defaults applied. */
export type InputOf<Op> = Part<Op, "params", "output"> &
  Part<Op, "query", "output"> &
  Part<Op, "body", "output">;

export type ResponseOf<Op> = Op extends { response: z.ZodType } ? z.output<Op["response"]> : void;
