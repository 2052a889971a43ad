import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test, vi } from "vitest";
import { publicId, uuidOf } from "@/lib/contract/ids";
import { RawJson } from "@/lib/contract/raw-json";
import { startPullLeases } from "@/lib/pipeline/pull/sql/pull-leases";
import { leaseDeliveries } from "@/lib/pipeline/pull/lease-deliveries";
import { findProbes } from "@/lib/pipeline/delivery/sql/find-probes";
import { HOUR, upTo } from "@/tests/pipeline/support";
import { ENDLESS } from "@/tests/formats/support";
import { gate, startReceiver, useProduct } from "@/tests/support";

const product = useProduct();
afterAll(() => expect(product.loggedErrors()).toEqual([]));

function actionsOn(id, client = product.admin) {
  return {
    pull: async (fields, options) => (await client.endpoints.pull({ id, ...fields }, options)).data,
    ack: (pulled) => client.endpoints.ack({ id, delivery_ids: pulled.map(({ delivery_id }) => delivery_id) }),
    patch: (fields) => client.endpoints.update({ id, ...fields }),
    /** The first pull has run its first query, and waits. */
    isWaiting: () => vi.waitUntil(async () => (await client.endpoints.get({ id })).last_pulled_at, 30_000),
  };
}

async function pullEndpoint(config) {
  const tenant = await product.newTenant();
  const endpoint = await tenant.endpoint({}, { kind: "pull", config });
  return { ...endpoint, tenant, ...actionsOn(endpoint.id) };
}

const dataOf = (pulled) => pulled.map(({ body }) => JSON.parse(body).data);
const db = { query: ({ text, values }) => product.sql(text, values) };
const read = ({ delivery_id }) => product.admin.deliveries.get({ id: delivery_id });

test.concurrent(
  "a waiting pull gets the published bytes, signed, and its ack is logged and counted",
  async () => {
    const { tenant, id, url, secret, pull, ack, isWaiting } = await pullEndpoint();
    expect(url).toBeNull();
    const waiting = pull({ wait_s: 30 });
    await isWaiting();
    const data = '{"b":1.10, "a":"\\u0000🪝","id":820982911946154508}';
    const event = await tenant.publish({ data: new RawJson(data) });
    const [pulled] = await waiting;
    expect(new Webhook(secret).verify(pulled.body, pulled.headers).id).toBe(event.id);
    expect(pulled.body.endsWith(`"data":${data}}`)).toBe(true);
    expect(await pull()).toEqual([]);
    expect(await read(pulled)).toMatchObject({ status: "pending", waiting_for: "ack" });

    const other = await pullEndpoint();
    expect(await other.ack([pulled])).toEqual({ acknowledged: [], rejected: [pulled.delivery_id] });
    expect([await ack([pulled]), await ack([pulled])]).toEqual(
      Array(2).fill({ acknowledged: [pulled.delivery_id], rejected: [] }),
    );
    expect(await read(pulled)).toMatchObject({
      status: "delivered",
      attempt_count: 1,
      attempts: [{ request_headers: pulled.headers, http_status: null, error_type: null }],
    });
    const { data: health } = await product.admin.stats.endpoints({ tenant: tenant.id, period: "hour" });
    expect(health).toMatchObject([{ endpoint_id: id, url: null, attempts: { succeeded: 1, failed: 0 } }]);
  },
);

test.concurrent(
  "a lease that expires is a failed attempt, and finally a dead letter that frees its key",
  async () => {
    const { tenant, pull, ack } = await pullEndpoint({ retry_policy: { schedule_ms: [100] } });
    await tenant.publishMany(2, (n) => ({ data: n, ordering_key: "k" }));
    const rounds = [];
    for (const lease_s of [1, 1, 60]) rounds.push(await pull({ wait_s: 30, lease_s }));
    expect(rounds.map(dataOf)).toEqual([[0], [0], [1]]);
    expect(rounds[1][0].headers["webhook-attempt"]).toBe("2");
    const [dead] = rounds[0];
    expect(await ack([dead])).toEqual({ acknowledged: [], rejected: [dead.delivery_id] });
    expect(await read(dead)).toMatchObject({
      status: "dead_lettered",
      cause: "lease_expired",
      attempts: [{ error_type: "lease_expired" }, { error_type: "lease_expired" }],
    });
    await product.admin.deliveries.replay({ id: dead.delivery_id });
    await ack(rounds[2]);
    expect(dataOf(await pull())).toEqual([0]);
  },
);

test.concurrent("receivers in parallel get each event once, and each key's in order", async () => {
  const { tenant, pull, ack } = await pullEndpoint();
  const keyOf = (n) => (n < 100 ? `k${n % 10}` : undefined);
  await tenant.publishMany(300, (n) => ({ data: n, ordering_key: keyOf(n) }));
  const seen = [];
  await Promise.all(
    upTo(3).map(async () => {
      while (seen.length < 300) {
        const pulled = await pull({ limit: 25, wait_s: 0.2 });
        seen.push(...dataOf(pulled));
        await ack(pulled);
      }
    }),
  );
  const byKey = (numbers) => upTo(10).map((key) => numbers.filter((n) => keyOf(n) === `k${key}`));
  expect(seen.toSorted((a, b) => a - b)).toEqual(upTo(300));
  expect(byKey(seen)).toEqual(byKey(upTo(300)));
});

test.concurrent(
  "one key's long backlog hides no other event, and waits even for a cancelled lease",
  async () => {
    const { tenant, pull, ack } = await pullEndpoint();
    await tenant.publishMany(601, (n) => ({ data: n, ordering_key: n < 600 ? "k" : "l" }));
    const [head] = await pull({ limit: 1 });
    expect(dataOf(await pull())).toEqual([600]);
    await product.admin.deliveries.cancel({ id: head.delivery_id });
    expect(await pull()).toEqual([]);
    expect((await ack([head])).rejected).toEqual([head.delivery_id]);
    expect(dataOf(await pull())).toEqual([1]);
  },
);

test.concurrent("a backlog that forms behind a cancelled lease hides no other event", async () => {
  const { tenant, pull, ack } = await pullEndpoint();
  await tenant.publish({ ordering_key: "k" });
  const [head] = await pull();
  await product.admin.deliveries.cancel({ id: head.delivery_id });
  await tenant.publishMany(301, (n) => ({ data: n, ordering_key: n < 300 ? "k" : "l" }));
  expect(dataOf(await pull({ wait_s: 5 }))).toEqual([300]);
  await ack([head]);
  expect(dataOf(await pull())).toEqual([0]);
});

test.concurrent(
  "a delivery that is leased but not yet signed can be cancelled, and costs no attempt if its pull dies",
  async () => {
    const { id, tenant, pull } = await pullEndpoint({ retry_policy: { schedule_ms: [] } });
    await tenant.publishMany(2, (n) => ({ data: n }));
    const { leases } = await leaseDeliveries(db, uuidOf(id), { limit: 2, leaseMs: 2000, compaction: false });
    await product.admin.deliveries.cancel({ id: publicId("dlv", leases[0].delivery.deliveryId) });
    expect(await startPullLeases(db, [leases[0]], 60_000)).toEqual([]);
    const pulled = await pull({ wait_s: 15 });
    expect([dataOf(pulled), pulled[0]?.headers["webhook-attempt"]]).toEqual([[1], "1"]);
  },
);

test.concurrent("compaction skips pulled deliveries, and a pause holds everything", async () => {
  const { tenant, pull, ack, patch } = await pullEndpoint({ compaction: true });
  await tenant.publish({ data: "first", ordering_key: "k" });
  const first = await pull();
  await tenant.publishMany(5, (n) => ({ data: n, ordering_key: "k" }));
  expect(await pull()).toEqual([]);
  await patch({ paused: true });
  expect((await ack(first)).acknowledged).toHaveLength(1);
  expect(await pull()).toEqual([]);
  await patch({ paused: false });
  expect(dataOf(await pull())).toEqual([4]);
});

test.concurrent(
  "a transformation shapes what is pulled, and one that fails ends only its own delivery",
  async () => {
    const { tenant, secret, pull, ack } = await pullEndpoint({ transformation: '{"twice": data * 2}' });
    await tenant.publishMany(2, (n) => ({ data: n === 0 ? "no number" : 21, ordering_key: "k" }));
    const [pulled] = await pull({ wait_s: 30 });
    expect(new Webhook(secret).verify(pulled.body, pulled.headers)).toEqual({ twice: 42 });
    await ack([pulled]);
    expect((await product.admin.deliveries.body({ id: pulled.delivery_id })).text).toBe(pulled.body);
    expect(await tenant.deliveries()).toMatchObject([
      { status: "delivered" },
      { failure_reason: "transformation_failed" },
    ]);
  },
);

test.concurrent.for(["payload", "tenant"])(
  "the idempotency records of a pull and of a preview are erased with their %s, and no others are",
  async (erased, { expect }) => {
    const [gone, other] = await Promise.all(
      upTo(2).map(async () => {
        const { id, tenant, pull } = await pullEndpoint();
        const { id: event_id } = await tenant.publish({ data: "personal" });
        const options = { idempotencyKey: id };
        const ask = async () => [
          await pull({}, options).then(dataOf, ({ status }) => status),
          await product.admin.transformations.preview({ transformation: "data", event_id }, options).then(
            ({ body }) => body,
            () => "refused",
          ),
        ];
        expect(await ask()).toEqual([["personal"], '"personal"']);
        return { tenant, event_id, ask };
      }),
    );
    if (erased === "payload") await product.admin.events.erasePayload({ id: gone.event_id });
    else await product.admin.tenants.delete({ id: gone.tenant.id });
    await expect.poll(gone.ask).toEqual([erased === "payload" ? [] : 404, "refused"]);
    expect(await other.ask()).toEqual([["personal"], '"personal"']);
  },
);

test.concurrent("a preview's Idempotency-Key cannot be used again for another event", async ({ expect }) => {
  const tenant = await product.newTenant();
  const preview = async () => {
    const { id: event_id } = await tenant.publish({ data: 1 });
    const options = { idempotencyKey: tenant.id };
    return product.admin.transformations.preview({ transformation: "data", event_id }, options);
  };
  await preview();
  await expect(preview()).rejects.toMatchObject({ status: 409, code: "idempotency_conflict" });
});

test.concurrent("a wait ends with its caller or its key, and takes nothing", async () => {
  const [left, revoked] = await Promise.all([pullEndpoint(), pullEndpoint()]);
  const hangUp = new AbortController();
  const abandoned = left.pull({ wait_s: 30 }, { signal: hangUp.signal }).catch(() => {});
  const { id, key } = await product.admin.apiKeys.create({
    name: "k",
    tenant: revoked.tenant.id,
    scopes: ["manage"],
  });
  const refused = actionsOn(revoked.id, product.clientFor(key))
    .pull({ wait_s: 30 })
    .catch((error) => error.status);
  await Promise.all([left.isWaiting(), revoked.isWaiting()]);
  hangUp.abort();
  await Promise.all([abandoned, product.admin.apiKeys.delete({ id })]);
  // The time within which every process obeys a change.
  await sleep(1000);
  await Promise.all([left.tenant.publish(), revoked.tenant.publish()]);
  expect(await refused).toBe(401);
  for (const { tenant } of [left, revoked])
    expect(await tenant.deliveries()).toMatchObject([{ waiting_for: "pull" }]);
});

test.concurrent(
  "a web process without Redis serves long polls, and ends them to shut down",
  async () => {
    const web = await product.hookhaul.startWeb({ REDIS_URL: "redis://127.0.0.1:1" });
    const [busy, idle] = await Promise.all([pullEndpoint(), pullEndpoint()]);
    const client = product.clientFor(product.hookhaul.adminKey, web.url);
    const waits = [busy, idle].map(({ id }) => actionsOn(id, client).pull({ wait_s: 60 }));
    await Promise.all([busy.isWaiting(), idle.isWaiting()]);
    await busy.tenant.publish({ data: 1 });
    expect(dataOf(await waits[0])).toEqual([1]);
    expect(await web.stop()).toMatchObject({ code: 0 });
    expect(await waits[1]).toEqual([]);
  },
  45_000,
);

test.concurrent("what a kind cannot use is rejected, and what GET gave can be sent back", async () => {
  const { tenant, id, patch } = await pullEndpoint();
  const url = "http://127.0.0.1:9/hooks";
  const invalid = {
    url: [{ url }, { kind: "push" }],
    verify_url: [{ verify_url: true }],
    "config.rate_limit": [{ config: { rate_limit: { per_second: 1 } } }],
    "config.batch": [{ config: { batch: {} } }],
    "config.headers.A": [{ config: { headers: { A: "b" } } }],
  };
  for (const [field, patches] of Object.entries(invalid)) {
    for (const fields of patches)
      await expect(patch(fields)).rejects.toMatchObject({ status: 422, errors: [{ field }] });
  }
  await expect(tenant.endpoint({})).rejects.toMatchObject({ errors: [{ field: "url" }] });
  await expect(product.admin.endpoints.test({ id })).rejects.toMatchObject({ status: 409 });

  const pushed = await patch({ kind: "push", url, config: { timeout_ms: 500, headers: { A: "b" } } });
  const pulled = await patch({ ...pushed, kind: "pull" });
  expect(await patch(pulled)).toEqual(pulled);
  expect(await patch({ ...pulled, kind: "push" })).toMatchObject({ url, config: pushed.config });
});

test("an endpoint that is down is switched to pull and back with its backlog", async () => {
  const slow = gate();
  const receiver = await startReceiver(async ({ json }) => (json.data === 1 && (await slow.opened), 503));
  const tenant = await product.newTenant();
  const config = { retry_policy: { schedule_ms: [5 * HOUR] }, headers: { "X-Token": "hidden" } };
  const { id } = await tenant.endpoint(receiver, { config });
  const { pull, ack, patch } = actionsOn(id);
  await expect(pull()).rejects.toMatchObject({ status: 409 });
  await tenant.publishMany(3);
  await receiver.received(3);

  expect(await patch({ kind: "pull" })).toMatchObject({
    url: null,
    push_url: receiver.url,
    failing_since: null,
  });
  expect(await pull({ wait_s: 0.6 })).toEqual([]);
  slow.open();
  const pulled = await pull({ wait_s: 30, limit: 2, lease_s: 600 });
  expect(pulled.map(({ headers }) => headers["webhook-attempt"])).toEqual(["2", "2"]);
  expect(JSON.stringify(pulled)).not.toContain("hidden");
  const [lapsed] = await pull({ lease_s: 1 });
  await expect.poll(async () => (await read(lapsed)).waiting_for).toBe("retry");

  receiver.answer = () => 200;
  await patch({ kind: "push" });
  await expect.poll(async () => (await read(lapsed)).status).toBe("delivered");
  const probe = { lane: uuidOf(id), claimed: [], failedTypes: [], isHalfOpen: true, lookBackMs: null };
  expect(await findProbes(db, [probe])).toEqual([undefined]);
  expect((await ack(pulled)).rejected).toEqual([]);
  expect(receiver.accepted.map(({ headers }) => headers["x-token"])).toEqual(["hidden"]);
  expect((await tenant.settled()).map(({ status }) => status)).toEqual(Array(3).fill("delivered"));
});

test("a runaway transformation that outlasts the lease still fails as a transformation timeout", async () => {
  const { tenant, pull } = await pullEndpoint({
    transformation: ENDLESS,
  });
  await tenant.publish({ data: 1 });
  expect(await pull({ lease_s: 1 })).toEqual([]);
  const [delivery] = await tenant.deliveries();
  expect(await product.admin.deliveries.get({ id: delivery.id })).toMatchObject({
    failure_reason: "transformation_failed",
    attempts: [{ error_type: "transformation_timeout" }],
  });
});
