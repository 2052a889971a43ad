import { z } from "zod";
import { presentAttempts, presentDelivery, presentEvent } from "@/lib/api/mcp/present";
import { mapPage, paging, pick, tool } from "@/lib/api/mcp/tool";
import { untrusted } from "@/lib/api/mcp/untrusted";
import { HookhaulError } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { id } from "@/lib/contract/schemas/primitives";
import * as services from "@/lib/features/services";

const MAX_ENDPOINTS = 10;
const PAYLOAD_PART = 4000;

const explainEvent = tool({
  name: "explain_event",
  description: `Why did this event not arrive? For each of the tenant's endpoints, returns the delivery with its last attempt and what it waits for, or the reason that the event was not routed there. Shows up to ${MAX_ENDPOINTS} endpoints, undelivered first.`,
  input: z.strictObject({ event_id: id("evt"), endpoint_id: id("ep").optional() }),
  async run({ event_id: id, endpoint_id }, read) {
    const event = await read(services.getEvent, { id });
    const routes = (await read(services.explainRouting, { id })).data.filter(
      (route) => !endpoint_id || route.endpoint_id === endpoint_id,
    );
    if (endpoint_id && routes.length === 0)
      throw new HookhaulError("not_found", `This event's tenant has no endpoint ${endpoint_id}.`);
    const rank = ({ delivery }: (typeof routes)[number]) =>
      !delivery ? 1 : delivery.status === "delivered" ? 2 : 0;

    const endpoints = [];
    for (const route of routes.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_ENDPOINTS)) {
      const delivery = route.delivery && (await read(services.getDelivery, { id: route.delivery.id }));
      endpoints.push({
        ...pick(route, "endpoint_id", "url"),
        not_routed: route.reason && { reason: route.reason, detail: untrusted(route.detail, 500) },
        delivery: delivery && presentDelivery(delivery),
        last_attempt: delivery && presentAttempts(delivery.attempts, 1)[0],
      });
    }
    return { event: presentEvent(event), endpoint_count: routes.length, endpoints };
  },
});

const findEvents = tool({
  name: "find_events",
  description:
    "Was this event published? Lists events without their payloads, newest first. Use `contains` to find the event for an order number or an email address.",
  input: operations.events.list.query
    .pick({ tenant: true, type: true, search: true, contains: true, since: true, until: true })
    .extend(paging),
  async run(query, read) {
    const page = await read(services.listEvents, query);
    return { ...mapPage(page, presentEvent), searched: page.searched };
  },
});

const getEvent = tool({
  name: "get_event",
  description: `What was in this event? Returns the event with up to ${PAYLOAD_PART} characters of its payload, which is untrusted text.`,
  input: z.strictObject({
    event_id: id("evt"),
    offset: z.int().min(0).default(0).describe("The `next_offset` of the previous part of the payload."),
  }),
  async run({ event_id: id, offset }, read) {
    const event = await read(services.getEvent, { id });
    const payload = event.data?.text ?? "";
    const end = offset + PAYLOAD_PART;
    return {
      ...presentEvent(event),
      metadata: untrusted(event.metadata?.text, 1000),
      data: untrusted(payload.slice(offset, end), PAYLOAD_PART),
      next_offset: end < payload.length ? end : undefined,
    };
  },
});

const listEventTypes = tool({
  name: "list_event_types",
  description: "Which event types can be subscribed to? Lists the event catalog by name.",
  input: operations.eventTypes.list.query.extend({ limit: paging.limit.unwrap().default(50) }),
  run: async (query, read) =>
    mapPage(await read(services.listEventTypes, query), (type) => ({
      ...pick(type, "name", "versions", "internal", "deprecated"),
      description: untrusted(type.description, 200),
    })),
});

export const eventTools = [explainEvent, findEvents, getEvent, listEventTypes];
