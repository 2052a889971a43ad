import type { z } from "zod";
import type { Permission } from "./permissions";

/** One route of the API. The server, the OpenAPI document and the SDK are all made from these. */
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
  /** Counts towards the tenant's limit on tests, verifications and single replays. */
  manualSend?: true;
  /** May keep its caller waiting, so its service gets `caller.connection`. */
  longPolls?: true;
  /** Whether this request's Idempotency-Key is stored with what it makes, so that no reply need be kept. */
  handlesIdempotencyKey?(input: never): boolean;
  /** The endpoint or event whose payloads the reply can hold, so that their erasure reaches a reply that is kept. */
  quotes?(input: never): string | undefined;
  status: 200 | 201 | 202 | 204;
  /** When this answers 200 in place of `status`, having created nothing. */
  okWhen?: string;
  /** An allow-list: what it does not name is not sent. */
  response?: z.ZodType;
  /** The whole reply is JSON that a user published, which the SDK gives as RawJson. */
  rawJsonResponse?: true;
  /** Paths in the reply whose values the SDK gives as RawJson, unless they are null. */
  rawJsonInResponse?: readonly string[];
}

export const operation = <const Op extends Operation>(definition: Op): Op => definition;

type Part<Op, Key extends string, Side extends "input" | "output"> =
  Op extends Record<Key, z.ZodType> ? Op[Key]["_zod"][Side] : unknown;

/** What a caller gives: path, query and body fields side by side. */
export type RequestOf<Op> = Part<Op, "params", "input"> &
  Partial<Part<Op, "query", "output">> &
  Part<Op, "body", "input">;

/** The same, checked and with its defaults filled in. */
export type InputOf<Op> = Part<Op, "params", "output"> &
  Part<Op, "query", "output"> &
  Part<Op, "body", "output">;

export type ResponseOf<Op> = Op extends { response: z.ZodType } ? z.output<Op["response"]> : void;
