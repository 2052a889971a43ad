import { z } from "zod";
import { runIdempotently } from "@/lib/features/idempotency/records";
import { HookhaulError, invalidField, notFound } from "@/lib/contract/errors";
import { createdAt, publicId } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";
import { eventContent, eventData, eventKey, type Receipt } from "@/lib/contract/schemas/new-event";
import { eventType, flag } from "@/lib/contract/schemas/primitives";
import { retentionDays } from "@/lib/features/retention/retention-days";
import type { EventRow } from "@/lib/features/events/present";
import { publishEvent } from "@/lib/features/events/publish";
import { eventKeyForRequest, REQUEST_KEY_PREFIX } from "@/lib/features/idempotency/event-key";
import type { Caller, Context } from "@/lib/features/common/service";
import { findApplication } from "@/lib/features/svix/applications";
import { channelsIn, isChannel, channelTag } from "@/lib/features/svix/channels";
import { hasSubscriber } from "@/lib/features/svix/endpoints";
import {
  eventIdOf,
  expungeMessage,
  findMessage,
  listMessages,
  withPayloads,
} from "@/lib/features/svix/messages";
import { applicationIn, ensureInlineApplication } from "./applications";
import { channels, timePageQuery, MESSAGE_PATH, appParams, messageParams, tag } from "./fields";
import { presentTimePage, readTimePage } from "./time-paging";
import { route } from "./route";

const rawPayload = z
  .string()
  .transform((text, context) => {
    try {
      return RawJson.parse(text);
    } catch {
      context.addIssue("Hookhaul sends only JSON. Give a JSON text.");
      return z.NEVER;
    }
  })
  .pipe(eventData as z.ZodType<RawJson, RawJson>);

const messageIn = z.strictObject({
  eventType,
  payload: eventData,
  eventId: eventKey
    .refine((key) => !key.startsWith(REQUEST_KEY_PREFIX), `Do not start it with "${REQUEST_KEY_PREFIX}".`)
    .nullish(),
  channels,
  tags: z.array(tag).max(10).nullish(),
  deliverAt: eventContent.shape.deliver_at,
  application: applicationIn.nullish(),
  payloadRetentionPeriod: z.int().nullish(),
  payloadRetentionHours: z.int().nullish(),
  transformationsParams: z
    .strictObject({
      rawPayload: rawPayload.nullish(),
      headers: z.strictObject({ "content-type": z.literal("application/json").optional() }).nullish(),
    })
    .nullish(),
});

const withContent = z.strictObject({ with_content: flag.default(true) });

type MessageIn = z.output<typeof messageIn> & z.output<typeof withContent> & z.output<typeof appParams>;

const orNull = (list: string[]) => (list.length > 0 ? list : null);

/** The payload is there only if the row was read with it. */
export function presentMessage(event: EventRow) {
  const payload = event.data ? new RawJson(Buffer.from(event.data).toString()) : {};
  return {
    id: publicId("evt", event.id),
    eventType: event.type,
    eventId: eventIdOf(event.idempotencyKey),
    payload: event.erased ? { expired: true } : payload,
    channels: orNull(channelsIn(event.tags)),
    tags: orNull(event.tags.filter((each) => !isChannel(each))),
    deliverAt: event.deliverAt?.toISOString() ?? null,
    timestamp: createdAt(event.id),
  };
}

/** Keeping a payload for longer than was asked would break the sender's own promises. */
async function checkRetention(
  { payloadRetentionPeriod: days, payloadRetentionHours: hours }: MessageIn,
  { db }: Context,
) {
  if (days == null && hours == null) return;
  const keptDays = await retentionDays(db);
  if ((days ?? Infinity) >= keptDays && (hours ?? Infinity) >= keptDays * 24) return;
  throw invalidField(
    days == null ? "payloadRetentionHours" : "payloadRetentionPeriod",
    `Every payload is kept for ${keptDays} days, by HOOKHAUL_RETENTION_DAYS. Leave this out, and use expungeContent.`,
  );
}

/** An eventId that is used again is a conflict, unless the request itself is a repeat. */
async function publishOnce(
  event: Parameters<typeof publishEvent>[0],
  hasEventId: boolean,
  { idempotencyKey: key, ...caller }: Caller,
  context: Context,
): Promise<Receipt> {
  const publish = async () => {
    const receipt = await publishEvent(event, caller, context);
    if (!hasEventId || receipt.status !== "duplicate") return receipt;
    throw new HookhaulError(
      "conflict",
      `The message ${receipt.id} has this eventId already, so nothing more was sent.`,
    );
  };
  if (!hasEventId || !key) return publish();
  // Only the receipt is kept: the whole reply holds the payload, which would outlive its erasure.
  const request = {
    actorId: caller.actor.id,
    path: `/app/${event.tenant}/msg`,
    key,
    body: stringifyWithRawJson(event),
  };
  const { body } = await runIdempotently(context, request, async () => ({
    status: 202,
    body: JSON.stringify(await publish()),
  }));
  return JSON.parse(body!) as Receipt;
}

async function create(input: MessageIn, caller: Caller, context: Context) {
  const {
    app_id: tenant,
    eventType: type,
    eventId = null,
    channels = null,
    tags = null,
    deliverAt = null,
  } = input;
  await checkRetention(input, context);
  if (input.application) await ensureInlineApplication(tenant, input.application, caller, context);
  const data = input.transformationsParams?.rawPayload ?? input.payload;
  const event = {
    tenant,
    type,
    data,
    idempotency_key: eventId ?? (caller.idempotencyKey && eventKeyForRequest(caller.idempotencyKey)),
    tags: [...(tags ?? []), ...(channels ?? []).map(channelTag)],
    deliver_at: deliverAt,
  };
  const { id, created_at } = await publishOnce(event, eventId !== null, caller, context);
  const payload = input.with_content ? data : {};
  return { id, eventType: type, eventId, payload, channels, tags, deliverAt, timestamp: created_at };
}

const all = { path: "/app/{app_id}/msg", params: appParams };

export const messageRoutes = [
  route(
    {
      ...all,
      method: "POST",
      permission: "publish",
      query: withContent,
      body: messageIn,
      rawJsonInBody: ["payload"],
      // A raw payload is a string, in which every quote is escaped.
      maxBodyBytes: 2 * LIMITS.dataBytes + LIMITS.bodyBytes,
      handlesIdempotencyKey: () => true,
      status: 202,
    },
    create,
  ),
  route(
    { ...all, method: "GET", permission: "read", query: z.strictObject(timePageQuery), status: 200 },
    async (query, { actor }, { db }) => {
      const { rows, next_cursor } = await readTimePage(query, (page) =>
        listMessages(db, actor, query.app_id, { ...query, ...page }),
      );
      const page = { rows: rows.map((event) => ({ id: event.id, event })), next_cursor };
      return presentTimePage(query, query.with_content ? await withPayloads(db, page) : page, ({ event }) =>
        presentMessage(event),
      );
    },
  ),
  route(
    {
      method: "POST",
      path: `${all.path}/precheck/active`,
      params: appParams,
      permission: "publish",
      body: z.strictObject({ eventType, channels }),
      status: 200,
    },
    async ({ app_id, eventType, channels }, { actor }, { db }) => ({
      active: await hasSubscriber(db, actor, app_id, eventType, channels ?? []),
    }),
  ),
  route(
    {
      method: "GET",
      path: MESSAGE_PATH,
      params: messageParams,
      permission: "read",
      query: withContent,
      status: 200,
    },
    async ({ app_id, msg_id, with_content }, { actor }, { db }) =>
      presentMessage(await findMessage(db, actor, app_id, msg_id, with_content)),
  ),
  route(
    {
      method: "DELETE",
      path: `${MESSAGE_PATH}/content`,
      params: messageParams,
      permission: "erase",
      status: 204,
    },
    async ({ app_id, msg_id }, caller, context) => {
      if (!(await expungeMessage(app_id, msg_id, caller, context))) throw notFound("message", msg_id);
    },
  ),
  route(
    {
      method: "POST",
      path: `${all.path}/bulk-expunge`,
      params: appParams,
      permission: "erase",
      body: z.strictObject({ ids: z.array(messageParams.shape.msg_id).max(250).nullish() }),
      status: 200,
    },
    async ({ app_id, ids }, caller, context) => {
      await findApplication(context.db, caller.actor, app_id);
      const results = new Map<string, string>();
      for (const id of ids ?? []) {
        results.set(id, (await expungeMessage(app_id, id, caller, context)) ? "expunged" : "not-found");
      }
      return { results: Object.fromEntries(results) };
    },
  ),
];
