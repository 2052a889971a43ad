import { SAMPLE_SOURCE } from "@/lib/features/demo/event-types";
import { HOUR_MS } from "@/lib/contract/durations";
import type { Client } from "@/sdk";
import { LARGE, RARE_CAUSE } from "./plan";

/** A page's request to the API. A list takes a cursor. */
export type PageRequest = (cursor?: string) => Promise<object>;
export type Requests = Record<string, PageRequest>;

const TYPES = {
  "common type": "order.created",
  "rare type": "customer.deleted",
  "unused type": "never.published",
};
const RANGE_HOURS = {
  "1 hour": 1,
  "6 hours": 6,
  "24 hours": 24,
  "7 days": 168,
  "30 days": 720,
  "90 days": 2160,
};

const hoursAgo = (hours: number) => new Date(Date.now() - hours * HOUR_MS).toISOString();

/** The same request with each of several values or filters, named `<title>: <variant>`. */
function each<Value>(
  title: string,
  variants: Record<string, Value>,
  send: (value: Value, cursor?: string) => Promise<object>,
): Requests {
  return Object.fromEntries(
    Object.entries(variants).map(([name, value]) => [`${title}: ${name}`, (cursor) => send(value, cursor)]),
  );
}

type Filters<Method extends (request: never) => unknown> = Record<string, Parameters<Method>[0]>;

const charts = (api: Client, title: string, subject: Parameters<Client["stats"]["get"]>[0]) =>
  each(title, RANGE_HOURS, (hours) => api.stats.get({ ...subject, since: hoursAgo(hours) }));

/** The requests of the pages under /portal. Ids are of rows in the middle of the history, which no list has just read. */
export async function tenantRequests(api: Client, tenant: string): Promise<Requests> {
  const { data: endpoints } = await api.stats.endpoints({ sort: "dead_letters", limit: 100 });
  const endpoint_id = endpoints[0]!.endpoint_id;
  const [delivery] = (await api.deliveries.list({ until: hoursAgo(84), limit: 1 })).data;
  const event = await api.events.get({ id: delivery!.event_id });
  const { next_cursor } = await api.deliveries.list({ until: hoursAgo(84), limit: 1 });
  const past = { since: hoursAgo(100), until: hoursAgo(76) };
  const attemptedIn = (hours: number) => ({
    attempted_since: hoursAgo(hours),
    attempted_until: hoursAgo(hours - 1),
  });
  const deliveries: Filters<Client["deliveries"]["list"]> = {
    all: {},
    "a deep page": { cursor: next_cursor ?? undefined },
    delivered: { status: "delivered" },
    pending: { status: "pending" },
    "dead-lettered": { status: "dead_lettered" },
    "cancelled, of which there are none": { status: "cancelled" },
    "an endpoint": { endpoint_id },
    "an endpoint's pending": { endpoint_id, status: "pending" },
    "an endpoint's rare type": { endpoint_id, event_type: TYPES["rare type"] },
    "an event": { event_id: event.id },
    "a past day": past,
    "pending of an unused type": { status: "pending", event_type: TYPES["unused type"] },
    "attempted in a recent hour": attemptedIn(2),
    "attempted in an old hour": attemptedIn(90),
    "failed with a common cause": { failed_with: "http_500", attempted_since: hoursAgo(24) },
    "failed with a rare cause": { failed_with: RARE_CAUSE, attempted_since: hoursAgo(168) },
  };
  const deadLetters: Filters<Client["deliveries"]["list"]> = {
    all: {},
    "an endpoint": { endpoint_id },
    "common cause": { cause: "http_503" },
    "rare cause": { cause: RARE_CAUSE },
    "a past day": past,
  };
  const events: Filters<Client["events"]["list"]> = {
    all: {},
    "a past day": past,
    "search for an id": { search: event.id },
    "search for a key": { search: event.idempotency_key! },
    "search for a rare tag": { search: event.tags.at(-1) },
    "search for a common tag": { search: SAMPLE_SOURCE },
    "search with no match": { search: "nothing" },
  };
  const dead = { status: "dead_lettered", replayed: false } as const;
  const dryRun = { since: hoursAgo(2160), dry_run: true };

  return {
    ...charts(api, "chart", {}),
    ...charts(api, "an endpoint's chart", { endpoint_id }),
    ...each("week's chart", TYPES, (event_type) => api.stats.get({ event_type, since: hoursAgo(168) })),
    "endpoints that need attention": () => api.stats.endpoints({ period: "hour", limit: 5 }),
    "endpoints' sparklines": () =>
      api.stats.endpoints({ endpoint_ids: endpoints.map((row) => row.endpoint_id).join(), limit: 100 }),
    endpoints: () => api.endpoints.list({ limit: 250 }),
    "endpoints: disabled": () => api.endpoints.list({ status: "disabled" }),
    "an endpoint": () => api.endpoints.get({ id: endpoint_id }),
    "an endpoint's subscriptions": () => api.subscriptions.list({ id: endpoint_id }),
    ...each("filter preview", TYPES, (event_type) =>
      api.subscriptions.preview({ event_type, filter: { "data.amount": { gte: 1000 } } }),
    ),
    ...each("deliveries", deliveries, (filter, cursor) =>
      api.deliveries.list({ ...filter, cursor: cursor ?? filter?.cursor }),
    ),
    ...each("deliveries", TYPES, (event_type, cursor) => api.deliveries.list({ event_type, cursor })),
    "a delivery": () => api.deliveries.get({ id: delivery!.id }),
    "a delivery's body": () => api.deliveries.body({ id: delivery!.id }),
    ...each("dead letters", deadLetters, (filter, cursor) =>
      api.deliveries.list({ ...dead, ...filter, cursor }),
    ),
    ...each("dead letters", TYPES, (event_type, cursor) =>
      api.deliveries.list({ ...dead, event_type, cursor }),
    ),
    "dead letters by cause": () => api.deadLetters.causes(),
    "dead letters by cause: an endpoint": () => api.deadLetters.causes({ endpoint_id }),
    "dead letters: a page of an export": (cursor) => api.deadLetters.export({ limit: 250, cursor }),
    "count for a replay: all dead letters": () => api.replays.create(dryRun),
    "count for a replay: rare cause": () => api.replays.create({ ...dryRun, cause: RARE_CAUSE }),
    replays: () => api.replays.list({ limit: 10 }),
    ...each("events", events, (filter, cursor) => api.events.list({ ...filter, cursor })),
    ...each("events", TYPES, (type, cursor) => api.events.list({ type, cursor })),
    "an event": () => api.events.get({ id: event.id }),
    "an event's routing": () => api.events.routing({ id: event.id }),
    "event types: all": () => api.eventTypes.list({ limit: 250 }),
    "event types: recent": () => api.eventTypes.recent({ id: tenant }),
    "audit log": () => api.auditLog.list(),
  };
}

/** The requests of the pages under /admin. */
export async function adminRequests(api: Client, small: string): Promise<Requests> {
  const [delivery] = (await api.deliveries.list({ until: hoursAgo(84), limit: 1 })).data;
  const event = await api.events.get({ id: delivery!.event_id });
  const { next_cursor } = await api.stats.tenants({ limit: 5 });
  const health: Filters<Client["stats"]["tenants"]> = {
    day: {},
    hour: { period: "hour" },
    "a later page": { cursor: next_cursor ?? undefined },
    failing: { state: "failing" },
    "by traffic": { sort: "traffic" },
    "by backlog": { sort: "backlog" },
    "by dead letters": { sort: "dead_letters" },
    search: { search: small },
  };
  const queries = {
    "a delivery": delivery!.id,
    "an event": event.id,
    "an endpoint": delivery!.endpoint_id,
    "a key": event.idempotency_key!,
    "a common tag": SAMPLE_SOURCE,
    "part of many names": "tenant",
    "no match": "nothing",
  };
  return {
    ...charts(api, "all tenants' chart", {}),
    ...charts(api, "the large tenant's chart", { tenant: LARGE }),
    ...each("tenant health", health, (query) => api.stats.tenants(query)),
    ...each("a tenant's endpoints", { large: LARGE, small }, (tenant) => api.stats.endpoints({ tenant })),
    ...each("search", queries, (q) => api.stats.search({ q })),
    "system health": () => api.stats.system(),
    "API keys": () => api.apiKeys.list({ admins: true }),
    users: () => api.users.list({ admins: true }),
    "audit log": () => api.auditLog.list(),
  };
}
