import { z } from "zod";
import { MASK } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { receipt } from "@/lib/contract/schemas/new-event";
import { id, page, pageQuery } from "@/lib/contract/schemas/primitives";
import { rejectedMessage } from "@/lib/contract/schemas/sources/rejected-message";
import { newSource, source, sourceName } from "@/lib/contract/schemas/sources/source";

const params = z.object({ name: sourceName });
const messageParams = params.extend({ id: id("rej") });

export const sources = {
  put: operation({
    method: "PUT",
    path: "/v1/sources/{name}",
    summary: "Create or replace a source",
    description: `Tries the connection first, and saves nothing if that fails. A credential given as "${MASK}" stays as it is, unless the host has changed.`,
    permission: "manage_sources",
    params,
    body: newSource,
    status: 201,
    okWhen: "The source already existed",
    response: source,
  }),
  list: operation({
    method: "GET",
    path: "/v1/sources",
    summary: "List sources",
    permission: "monitor",
    response: z.object({ data: z.array(source) }),
  }),
  get: operation({
    method: "GET",
    path: "/v1/sources/{name}",
    summary: "Get a source",
    permission: "monitor",
    params,
    response: source,
  }),
  delete: operation({
    method: "DELETE",
    path: "/v1/sources/{name}",
    summary: "Delete a source",
    description: "Also deletes its rejected messages. Unread messages stay in the table, topic or queue.",
    permission: "manage_sources",
    params,
  }),
  pause: operation({
    method: "POST",
    path: "/v1/sources/{name}/pause",
    summary: "Pause a source",
    description: "Workers stop reading within about a second, and keep measuring the lag.",
    permission: "manage_sources",
    params,
    response: source,
  }),
  resume: operation({
    method: "POST",
    path: "/v1/sources/{name}/resume",
    summary: "Resume a source",
    permission: "manage_sources",
    params,
    response: source,
  }),
  listRejected: operation({
    method: "GET",
    path: "/v1/sources/{name}/rejected",
    summary: "List a source's rejected messages",
    description: "Newest first.",
    permission: "monitor",
    params,
    query: z.strictObject(pageQuery),
    response: page(rejectedMessage),
  }),
  getRejected: operation({
    method: "GET",
    path: "/v1/sources/{name}/rejected/{id}",
    summary: "Get a rejected message",
    permission: "monitor",
    params: messageParams,
    response: rejectedMessage,
  }),
  retryRejected: operation({
    method: "POST",
    path: "/v1/sources/{name}/rejected/{id}/retry",
    summary: "Retry a rejected message",
    description:
      "Publishes the message with the source's current settings. If it is rejected again, the response is a 422 with the reason.",
    permission: "manage_sources",
    params: messageParams,
    status: 202,
    response: receipt,
  }),
  retryAllRejected: operation({
    method: "POST",
    path: "/v1/sources/{name}/rejected/retry",
    summary: "Retry all of a source's rejected messages",
    description:
      "Publishes them oldest first, for up to 10 seconds. Unless `next_cursor` is null, send it as `cursor` to continue.",
    permission: "manage_sources",
    params,
    body: z.strictObject({ cursor: pageQuery.cursor }),
    response: z.object({
      accepted: z.int().describe("Messages that were published, and have left the list."),
      rejected: z.int().describe("Messages that were rejected again."),
      next_cursor: z.string().nullable(),
    }),
  }),
  discardRejected: operation({
    method: "DELETE",
    path: "/v1/sources/{name}/rejected/{id}",
    summary: "Discard a rejected message",
    permission: "manage_sources",
    params: messageParams,
  }),
  discardAllRejected: operation({
    method: "DELETE",
    path: "/v1/sources/{name}/rejected",
    summary: "Discard all of a source's rejected messages",
    permission: "manage_sources",
    params,
    response: z.object({ discarded: z.int() }),
  }),
};
