// What a release is asked to store for the upgrade test.
import { setTimeout as sleep } from "node:timers/promises";

export const EXACT_DATA = '{"id": 820982911946154508, "price": 1.10, "text": "x\\u0000é"}';
export const USER = { email: "owner@example.com", password: "the owner's password" };
export const KEYED_EVENT = { tenant: "acme", type: "order.created", data: 1, idempotency_key: "once" };
export const KEYED_REQUEST = {
  body: JSON.stringify({ tenant: "acme", name: "Created once", scopes: ["read"] }),
  headers: { "idempotency-key": "once" },
};

const WEEK_MS = 7 * 86_400_000;

async function until(isMet) {
  for (const deadline = Date.now() + 40_000; !(await isMet()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${isMet}`);
  }
}

const deliveriesOf = async (api, filter) => (await api.deliveries.list({ tenant: "acme", ...filter })).data;

/** Long before the backup, so that the event is archived by then, and `dateMover` leaves these ids alone. */
export async function createEndpoints({ api, RawJson, origin }) {
  await api.tenants.put({ id: "acme", name: "Acme", notification_emails: ["ops@example.com"] });
  await api.tenants.put({ id: "europe", name: "Europe", pool: "eu", limits: { endpoints: 7 } });
  const create = (path, type, fields) =>
    api.endpoints.create({ tenant: "acme", url: origin + path, event_types: [type], ...fields });
  const retrying = (schedule_ms) => ({ config: { retry_policy: { schedule_ms }, circuit_breaker: false } });
  const endpoints = {
    healthy: await create("/healthy", "order.*", {
      url: `${origin.replace("://", "://user:password@")}/healthy`,
      config: { headers: { "X-Api-Key": "a header's value" }, timeout_ms: 9000 },
    }),
    paused: await create("/paused", "invoice.sent", { paused: true }),
    ordered: await create("/failing/ordered", "account.updated", retrying([WEEK_MS])),
    dead: await create("/failing/dead", "refund.issued", retrying([100])),
    filtered: await create("/filtered", "unused", { signature_algorithm: "ed25519" }),
    pull: await create("", "report.ready", { kind: "pull", url: null }),
  };
  await api.subscriptions.create({
    id: endpoints.filtered.id,
    event_type: "payment.*",
    filter: { "data.amount": { gte: 1000 }, "data.lines.0.sku": "a" },
  });
  const { key: adminKey } = await api.apiKeys.create({
    tenant: null,
    name: "Admin",
    scopes: ["read", "manage", "publish"],
  });
  const archived = await api.events.publish({
    tenant: "acme",
    type: "order.created",
    data: new RawJson(EXACT_DATA),
  });
  await until(async () => (await deliveriesOf(api, { status: "delivered" })).length === 1);
  const summary = Object.entries(endpoints).map(([name, { id, secret }]) => [name, { id, secret }]);
  return { endpoints: Object.fromEntries(summary), adminKey, archived };
}

export async function createHistory({ api, url, RawJson }, { endpoints, adminKey, archived }) {
  await until(() =>
    api.events.get({ id: archived.id }).then(
      () => false,
      (error) => error.status === 404,
    ),
  );
  await api.eventTypes.put({ name: "order.created", description: "An order was placed." });
  await api.eventTypes.putVersion({ name: "order.created", version: "1", schema: { type: "object" } });
  const { secret: rotatedSecret } = await api.endpoints.rotateSecret({ id: endpoints.paused.id });

  const { key: tenantKey } = await api.apiKeys.create({ tenant: "acme", name: "Reader", scopes: ["read"] });
  const keyedResponse = await fetch(`${url}/v1/api-keys`, {
    method: "POST",
    body: KEYED_REQUEST.body,
    headers: { ...KEYED_REQUEST.headers, authorization: `Bearer ${adminKey}` },
  }).then((response) => response.json());
  await acceptInvitation(url, await api.users.invite({ tenant: "acme", email: USER.email, role: "owner" }));

  const publish = (type, data, fields) => api.events.publish({ tenant: "acme", type, data, ...fields });
  const exact = new RawJson(EXACT_DATA);
  const events = {
    delivered: await publish("order.created", exact, { tags: ["a"], metadata: { b: 1 }, version: "1" }),
    keyed: await api.events.publish(KEYED_EVENT),
    paused: await publish("invoice.sent", exact),
    dead: await publish("refund.issued", exact),
    pulled: await publish("report.ready", exact),
  };
  for (const n of [1, 2, 3]) await publish("account.updated", n, { ordering_key: "account" });
  const attempts = async () => (await api.stats.get({ tenant: "acme" })).totals.attempts;
  await until(async () => JSON.stringify(await attempts()) === '{"succeeded":2,"failed":3}');
  // Long enough for the worker to let go of its lanes.
  await sleep(8000);
  return { rotatedSecret, tenantKey, keyedResponse, events };
}

async function acceptInvitation(url, { link }) {
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const token = new URL(link.url).hash.replace("#token=", "");
  const response = await fetch(`${url}/api/auth/callback/link`, {
    method: "POST",
    headers: { origin: url, cookie: csrf.headers.getSetCookie().join("; ") },
    body: new URLSearchParams({ ...(await csrf.json()), json: "true", token, password: USER.password }),
  });
  if (!response.ok) throw new Error(await response.text());
}

export async function readPaths({ api }, { endpoints }, { events }) {
  const ids = (things) => Object.values(things).map(({ id }) => id);
  const since = `${events.delivered.created_at.slice(0, 10)}T00:00:00.000Z`;
  const until = new Date(Date.parse(since) + 86_400_000).toISOString();
  return [
    ...["tenants", "api-keys", "users", "event-types", "event-types/order.created/versions"],
    ...["endpoints", "events", "deliveries", "dead-letters/causes"].map((list) => `${list}?tenant=acme`),
    // Reading a secret adds an entry.
    `audit-log?until=${events.pulled.created_at}`,
    `stats?tenant=acme&since=${since}&until=${until}`,
    ...ids(endpoints).flatMap((id) => [`endpoints/${id}/subscriptions`, `endpoints/${id}/secret`]),
    ...ids(events).map((id) => `events/${id}`),
    ...ids(await deliveriesOf(api)).map((id) => `deliveries/${id}`),
  ].map((path) => `/v1/${path}`);
}
