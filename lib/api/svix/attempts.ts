import { z } from "zod";
import { HookhaulError } from "@/lib/contract/errors";
import { createdAt, hexOf, publicId } from "@/lib/contract/ids";
import { flag } from "@/lib/contract/schemas/primitives";
import type { Actor } from "@/lib/services/access/actor";
import { textMaskFor, urlFor } from "@/lib/services/access/url-masking";
import { presentDelivery } from "@/lib/services/deliveries/present";
import { replayDelivery } from "@/lib/services/deliveries/replay";
import type { EventRow } from "@/lib/services/events/present";
import type { Caller, Context } from "@/lib/services/service";
import { eraseResponse, findAttempt, listAttempts, type AttemptRow } from "@/lib/services/svix/attempts";
import { attemptedMessages, destinationsOf, latestDeliveriesOf } from "@/lib/services/svix/deliveries";
import { eventsById, withPayloads } from "@/lib/services/svix/messages";
import { presentAsSvix } from "./endpoints";
import { ENDPOINT, historyQuery, MESSAGE, ofEndpoint, ofMessage, page, paged } from "./fields";
import { historyOf, readHistory } from "./history";
import { endpointOf, messageOf } from "./lookups";
import { presentMessage } from "./messages";
import { listOf, route } from "./route";
import { deliveriesWith, standingOf, STATUS, statusFields, statusParameter } from "./statuses";

const expanded = { expanded_statuses: flag.default(false) };
const deliveryQuery = z.strictObject({ ...historyQuery, ...expanded, status: statusParameter });

const attemptQuery = deliveryQuery.extend({
  status_code_class: z.coerce
    .number<number>()
    .pipe(z.literal([0, 100, 200, 300, 400, 500]))
    .optional(),
});

const ofAttempt = ofMessage.extend({
  attempt_id: z
    .string()
    .regex(/^atmpt_[0-9a-f]{32}$/, "Give an id that starts with atmpt_, as the API returned it."),
});

function presentAttempt(actor: Actor, attempt: AttemptRow, event: EventRow | undefined, withContent = true) {
  const { httpStatus, responseBody, error } = attempt;
  const reply = event?.erased === false && responseBody ? Buffer.from(responseBody).toString() : "EXPUNGED";
  return {
    id: `atmpt_${hexOf(attempt.id)}`,
    msgId: publicId("evt", attempt.eventId),
    endpointId: publicId("ep", attempt.endpointId),
    url: urlFor(actor, attempt.url),
    response: withContent
      ? textMaskFor(actor, attempt.url, error)(httpStatus === null ? (error ?? "") : reply)
      : "",
    responseStatusCode: httpStatus ?? 0,
    responseDurationMs: Math.round(attempt.durationMs),
    ...statusFields(error === null ? "success" : "fail"),
    triggerType: Number(attempt.isReplay),
    timestamp: createdAt(attempt.id),
  };
}

async function attemptsOf(
  owner: { eventId?: string; endpointId?: string | undefined },
  query: z.output<typeof attemptQuery> & { with_msg?: boolean },
  { actor }: Caller,
  { db }: Context,
) {
  const { status, status_code_class: statusClass } = query;
  const succeeded = status === undefined ? status : status === STATUS.success;
  // An attempt is logged once it has ended, so it has no other status.
  const found =
    succeeded === false && status !== STATUS.fail
      ? { rows: [], next_cursor: null }
      : await readHistory(query, (page) =>
          listAttempts(db, { ...query, ...page, ...owner, succeeded, statusClass }),
        );
  const events = await eventsById(
    db,
    found.rows.map(({ eventId }) => eventId),
  );
  return historyOf(query, found, (attempt) => {
    const event = events.get(attempt.eventId);
    const msg = query.with_msg && event ? presentMessage(event) : undefined;
    return { ...presentAttempt(actor, attempt, event, query.with_content), msg };
  });
}

const reading = { method: "GET", permission: "read", status: 200 } as const;
const oneAttempt = { path: `${MESSAGE}/attempt/{attempt_id}`, params: ofAttempt };

export const attemptRoutes = [
  route(
    {
      ...reading,
      path: "/app/{app_id}/attempt/endpoint/{endpoint_id}",
      params: ofEndpoint,
      query: attemptQuery.extend({ with_msg: flag.default(false) }),
    },
    async (query, caller, context) =>
      attemptsOf({ endpointId: (await endpointOf(query, caller, context)).id }, query, caller, context),
  ),
  route(
    {
      ...reading,
      path: "/app/{app_id}/attempt/msg/{msg_id}",
      params: ofMessage,
      query: attemptQuery.extend({ endpoint_id: ofEndpoint.shape.endpoint_id.optional() }),
    },
    async (query, caller, context) => {
      const { app_id, endpoint_id } = query;
      const { id: eventId } = await messageOf(query, caller, context);
      const endpoint =
        endpoint_id === undefined ? undefined : await endpointOf({ app_id, endpoint_id }, caller, context);
      return attemptsOf({ eventId, endpointId: endpoint?.id }, query, caller, context);
    },
  ),
  route(
    { ...reading, path: `${ENDPOINT}/msg`, params: ofEndpoint, query: deliveryQuery },
    async (query, caller, context) => {
      const { db, settings } = context;
      const { id } = await endpointOf(query, caller, context);
      const filter = { ...query, ...deliveriesWith(query.status, query.expanded_statuses) };
      const found = await readHistory(query, (page) => attemptedMessages(db, id, { ...filter, ...page }));
      const page = query.with_content ? await withPayloads(db, found) : found;
      return historyOf(query, page, ({ delivery, event }) => ({
        ...presentMessage(event),
        ...standingOf(presentDelivery(settings, delivery), query.expanded_statuses),
      }));
    },
  ),
  route(
    {
      ...reading,
      path: `${MESSAGE}/endpoint`,
      params: ofMessage,
      query: z.strictObject({ ...page, ...expanded }),
    },
    async (query, caller, context) => {
      const { id } = await messageOf(query, caller, context);
      return listOf(await destinationsOf(context.db, id, paged(query)), ({ endpoint, delivery }) => ({
        ...presentAsSvix(context, endpoint, caller.actor),
        ...standingOf(presentDelivery(context.settings, delivery), query.expanded_statuses),
      }));
    },
  ),
  route({ ...reading, ...oneAttempt, query: z.strictObject(expanded) }, async (input, caller, context) => {
    const event = await messageOf(input, caller, context);
    return presentAttempt(caller.actor, await findAttempt(context.db, event, input.attempt_id), event);
  }),
  route(
    { ...oneAttempt, method: "DELETE", path: `${oneAttempt.path}/content`, permission: "erase", status: 204 },
    async (input, caller, context) =>
      eraseResponse(context, caller.actor, await messageOf(input, caller, context), input.attempt_id),
  ),
  route(
    {
      method: "POST",
      path: `${MESSAGE}/endpoint/{endpoint_id}/resend`,
      params: ofMessage.extend(ofEndpoint.shape),
      permission: "replay",
      status: 202,
    },
    async (input, caller, context) => {
      const [event, endpoint] = [
        await messageOf(input, caller, context),
        await endpointOf(input, caller, context),
      ];
      const delivery = (await latestDeliveriesOf(context.db, event.id)).get(endpoint.id);
      if (!delivery) {
        throw new HookhaulError(
          "not_found",
          "This message never went to this endpoint. Use replayMissing to send it.",
        );
      }
      await replayDelivery({ id: publicId("dlv", delivery.id) }, caller, context);
      return {};
    },
  ),
];
