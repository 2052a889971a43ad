import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { eventContent } from "@/lib/contract/schemas/new-event";
import { id } from "@/lib/contract/schemas/primitives";
import { broadcast } from "@/lib/contract/schemas/task";
import { publish } from "./publishing";

export const create = operation({
  method: "POST",
  path: "/v1/broadcasts",
  summary: "Broadcast an event",
  description:
    "Creates a copy of the event for each subscribed tenant, in the background. Reusing an `idempotency_key` returns the original broadcast.",
  permission: "broadcast",
  body: eventContent,
  rawJsonInBody: publish.rawJsonInBody,
  maxBodyBytes: publish.maxBodyBytes,
  status: 202,
  response: broadcast,
});

export const get = operation({
  method: "GET",
  path: "/v1/broadcasts/{id}",
  summary: "Get a broadcast's progress",
  permission: "broadcast",
  params: z.object({ id: id("brd") }),
  response: broadcast,
});
