import { z } from "zod";
import { notFound } from "@/lib/contract/errors";
import { idPattern, publicId } from "@/lib/contract/ids";
import { newEndpoint } from "@/lib/contract/schemas/endpoint";
import { validate } from "@/lib/contract/validate";
import { createEndpoint } from "@/lib/services/endpoints/create";
import { deleteEndpoint } from "@/lib/services/endpoints/delete";
import { presentEndpoint } from "@/lib/services/endpoints/present";
import type { EndpointRecord } from "@/lib/services/endpoints/record";
import { updateEndpoint } from "@/lib/services/endpoints/update";
import type { Caller, Context } from "@/lib/services/service";
import {
  BLANK_EXTRAS,
  endpointIfAny,
  extrasOf,
  findAppEndpoint,
  listAppEndpoints,
  savingExtras,
  type Extras,
} from "@/lib/services/svix/endpoints";
import { endpointIdOf } from "./lookups";
import {
  channels,
  ENDPOINT,
  ofApp,
  ofEndpoint,
  orderedPage,
  paged,
  storedFields,
  uid,
  unsupported,
} from "./fields";
import { headers, secret } from "./endpoint-secrets";
import { listOf, route } from "./route";

const { shape } = newEndpoint;
const rate = z.int().min(1).max(100_000).nullish();

const endpointUpdate = z.strictObject({
  url: z.string(),
  description: shape.description,
  ...storedFields.shape,
  filterTypes: shape.event_types.min(1, "Name a type, or give null for all of them.").nullish(),
  channels,
  disabled: z.boolean().optional(),
  throttleRate: rate,
  rateLimit: rate,
});

const endpointIn = endpointUpdate.extend({ secret: secret.nullish(), headers: headers.nullish() });
const endpointPatch = endpointUpdate.partial().extend({ secret: unsupported("Use rotateSecret.") });

type Patch = Omit<z.output<typeof endpointPatch>, "secret">;

/** What a PUT means by the fields that it leaves out. */
const CLEARED = { ...BLANK_EXTRAS, description: null, rateLimit: null };

export function presentAsSvix(context: Context, record: EndpointRecord) {
  const { id, url, description, config, created_at, updated_at } = presentEndpoint(context, record);
  const throttleRate = config.rate_limit && Math.ceil(config.rate_limit.per_second);
  const times = { createdAt: created_at, updatedAt: updated_at };
  return {
    id,
    url: url ?? "",
    description,
    ...extrasOf(record),
    throttleRate,
    rateLimit: throttleRate,
    ...times,
  };
}

function rateLimitOf({ throttleRate, rateLimit }: Patch) {
  const perSecond = throttleRate === undefined ? rateLimit : (throttleRate ?? rateLimit ?? null);
  return perSecond == null ? perSecond : { per_second: perSecond };
}

function saving(caller: Caller, { uid, metadata, version, filterTypes, channels, disabled }: Patch): Caller {
  const extras: Partial<Extras> = {
    uid,
    metadata,
    version: version ?? undefined,
    filterTypes,
    channels,
    disabled,
  };
  return { ...caller, withEndpoint: savingExtras(caller.actor, extras) };
}

async function reread(app: string, id: string, { actor }: Caller, context: Context) {
  const record = await findAppEndpoint(context.db, actor, app, id);
  context.queues.wakeLanes([record.id]);
  return presentAsSvix(context, record);
}

async function create(app: string, input: z.output<typeof endpointIn>, caller: Caller, context: Context) {
  const { url, description, secret, headers, filterTypes } = input;
  const rate_limit = rateLimitOf(input) ?? undefined;
  const config = { format: "raw", svix_headers: true, rate_limit, headers } as const;
  const fields = { tenant: app, url, description, secret, event_types: filterTypes ?? ["*"], config };
  const { id } = await createEndpoint(fields, saving(caller, input), context);
  return reread(app, id, caller, context);
}

async function edit(app: string, record: EndpointRecord, patch: Patch, caller: Caller, context: Context) {
  const { url, description, disabled } = patch;
  const id = publicId("ep", record.id);
  const paused = disabled === false ? false : undefined;
  const fields = { id, url, description, paused, config: { rate_limit: rateLimitOf(patch) } };
  await updateEndpoint(fields, saving(caller, patch), context);
  return reread(app, id, caller, context);
}

const all = { path: "/app/{app_id}/endpoint", params: ofApp };
const one = { path: ENDPOINT, params: ofEndpoint };
const changing = { ...one, permission: "manage_endpoints" } as const;

export const endpointRoutes = [
  route(
    {
      ...all,
      method: "GET",
      permission: "read",
      query: z.strictObject(orderedPage("descending")),
      status: 200,
    },
    async (query, { actor }, context) =>
      listOf(await listAppEndpoints(context.db, actor, query.app_id, paged(query)), (record) =>
        presentAsSvix(context, record),
      ),
  ),
  route(
    { ...all, method: "POST", permission: "manage_endpoints", body: endpointIn, status: 201 },
    (input, caller, context) => create(input.app_id, input, caller, context),
  ),
  route(
    { ...one, method: "GET", permission: "read", status: 200 },
    async ({ app_id, endpoint_id }, { actor }, context) =>
      presentAsSvix(context, await findAppEndpoint(context.db, actor, app_id, endpoint_id)),
  ),
  route(
    { ...changing, method: "PUT", body: endpointUpdate, status: 201, okWhen: "It existed." },
    async ({ app_id, endpoint_id, ...input }, caller, context) => {
      const record = await endpointIfAny(context.db, caller.actor, app_id, endpoint_id);
      const isId = idPattern("ep").test(endpoint_id);
      if (!record && isId) throw notFound("endpoint", endpoint_id);
      const named = isId ? {} : validate(z.object({ uid }), { uid: input.uid ?? endpoint_id });
      if (!record) return create(app_id, { ...input, ...named }, caller, context);
      const whole: Patch = { ...CLEARED, ...input, ...named };
      // A paused one reads as disabled, and sending that back must not dead-letter its backlog.
      if (whole.disabled && extrasOf(record).disabled) delete whole.disabled;
      return { ...(await edit(app_id, record, whole, caller, context)), createdNothing: true };
    },
  ),
  route(
    { ...changing, method: "PATCH", body: endpointPatch, status: 200 },
    async (patch, caller, context) => {
      const record = await findAppEndpoint(context.db, caller.actor, patch.app_id, patch.endpoint_id);
      return edit(patch.app_id, record, patch, caller, context);
    },
  ),
  route({ ...changing, method: "DELETE", status: 204 }, async (input, caller, context) =>
    deleteEndpoint({ id: await endpointIdOf(input, caller, context) }, caller, context),
  ),
];
