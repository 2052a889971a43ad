import { setTimeout as sleep } from "node:timers/promises";
import { HTTP } from "cloudevents";
import { afterAll, describe, expect, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { dataOf, HOUR, laneOf, upTo } from "@/tests/pipeline/support";
import { gate, useProduct } from "@/tests/support";

const product = useProduct();
afterAll(() => expect(product.loggedErrors()).toEqual([]));

const contentsOf = (requests) => requests.map(({ json }) => json.map(({ data }) => data));
const patch = (id, fields) => product.admin.endpoints.update({ id, ...fields });
const secretOf = async (id) => (await product.admin.endpoints.secret({ id })).secret;

describe("batches", () => {
  test("a full batch is sent at once and the rest wait, signed, unchanged and each with its own log", async () => {
    const { id, tenant, receiver, recorded } = await laneOf(product, undefined, {
      batch: { max_events: 3, wait_ms: 60_000 },
    });
    const data = '{"b":1.10, "a":"\\u0000🪝"}';
    const events = await tenant.publishMany(4, () => ({ data: new RawJson(data) }));
    await recorded(3);
    const [request] = receiver.requests;
    expect(request.verify(await secretOf(id)).map(({ id }) => id)).toEqual(
      events.slice(0, 3).map(({ id }) => id),
    );
    expect(request.body.toString().split(`"data":${data}}`)).toHaveLength(4);

    const [waiting, ...sent] = await tenant.deliveries();
    expect(waiting.waiting_for).toBe("batch");
    const { host: _host, connection: _connection, "content-length": _length, ...headers } = request.headers;
    for (const { id } of sent) {
      const { status, attempts } = await product.admin.deliveries.get({ id });
      expect([status, attempts.map(({ request_headers }) => request_headers)]).toEqual([
        "delivered",
        [headers],
      ]);
    }

    await patch(id, { config: { batch: { wait_ms: 600 } } });
    await tenant.settled();
    expect(receiver.requests[1].at - Date.parse(waiting.created_at)).toBeGreaterThanOrEqual(600);
    await product.admin.endpoints.test({ id });
    expect(receiver.requests.map(({ json }) => json.length)).toEqual([3, 1, 1]);
  });

  test("the whole body keeps to max_bytes, but for one event that is larger", async () => {
    const { tenant, receiver } = await laneOf(product, undefined, { batch: { max_bytes: 2000, wait_ms: 0 } });
    const metadata = { note: "x".repeat(400) };
    await tenant.publishMany(12, (n) => ({
      data: n === 5 ? "y".repeat(3000) : n,
      metadata,
      ordering_key: "k",
    }));
    await tenant.settled();
    expect(contentsOf(receiver.requests).map(({ length }) => length)).toEqual([3, 2, 1, 3, 3]);
    expect(receiver.requests.filter(({ body }) => body.length > 2000)).toEqual([receiver.requests[2]]);
  });

  test("order, concurrency and rate hold, and a key's events share requests", async () => {
    const config = {
      batch: { max_events: 10, wait_ms: 0 },
      max_concurrency: 2,
      rate_limit: { per_second: 40, burst: 1 },
      retry_policy: { schedule_ms: [100, 100] },
    };
    const answer = async () => sleep(40, receiver.requests.length === 3 ? 500 : 200);
    const { tenant, receiver } = await laneOf(product, answer, config);
    const startedAt = Date.now();
    await tenant.publishMany(150, (n) => ({ data: n, ordering_key: `k${n % 3}` }));
    await tenant.settled();
    const byKey = (numbers) => upTo(3).map((key) => numbers.filter((n) => n % 3 === key));
    expect(byKey(contentsOf(receiver.accepted).flat())).toEqual(byKey(upTo(150)));
    expect(receiver.mostAtOnce).toBeLessThanOrEqual(2);
    expect(receiver.requests.length).toBeLessThan(35);
    expect(receiver.requests.at(-1).at - startedAt).toBeGreaterThanOrEqual(
      (receiver.requests.length - 1) * 25,
    );
  });

  test("one bad event is dead-lettered alone", async () => {
    const config = {
      batch: { wait_ms: 0 },
      retry_policy: { schedule_ms: [100, 100], on_client_error: "fail" },
    };
    const answer = ({ json }) =>
      json.some(({ data }) => data === 7) ? { status: 422, body: JSON.stringify(json) } : 200;
    const { tenant } = await laneOf(product, answer, config);
    const events = await tenant.publishMany(30);
    const dead = (await tenant.settled()).filter(({ status }) => status !== "delivered");
    expect(dead).toMatchObject([{ event_id: events[7].id, cause: "http_422" }]);
    const { attempts } = await product.admin.deliveries.get({ id: dead[0].id });
    expect([attempts[0].response_body, JSON.parse(attempts.at(-1).response_body).length]).toEqual(["", 1]);
  });

  test("an erased payload stays in no header of a shared response, whose Retry-After still holds", async () => {
    const answer = ({ json }) => ({ status: 503, headers: { "x-echo": json[0].data, "retry-after": "600" } });
    const { id, tenant, recorded } = await laneOf(product, answer, { batch: { max_events: 2 } });
    const [erased] = await tenant.publishMany(2, (n) => ({ data: ["personal", "other"][n] }));
    await recorded(2);
    await product.admin.events.erasePayload({ id: erased.id });
    const [other] = await tenant.deliveries({ status: "pending" });
    const { attempts } = await product.admin.deliveries.get({ id: other.id });
    expect(attempts[0].response_headers).toEqual({ "retry-after": "600" });
    expect((await product.admin.endpoints.get({ id })).held_until).not.toBeNull();
  });

  test("a 410 dead-letters all of its batch", async () => {
    const { tenant, receiver } = await laneOf(product, () => 410, { batch: { wait_ms: 0 } });
    await tenant.publishMany(3);
    expect(await tenant.settled()).toMatchObject(
      Array(3).fill({ failure_reason: "endpoint_disabled", attempt_count: 1 }),
    );
    expect(receiver.requests).toHaveLength(1);
  });

  test("the cloudevents package reads a batch of CloudEvents", async () => {
    const { tenant, receiver } = await laneOf(product, undefined, {
      format: "cloudevents",
      batch: { max_events: 2 },
    });
    const events = await tenant.publishMany(2, (n) => ({ data: { n } }));
    const [{ headers, body }] = await receiver.received(1);
    expect(HTTP.toEvent({ headers, body: body.toString() })).toMatchObject(
      events.map(({ id }, n) => ({ id, data: { n } })),
    );
  });
});

describe("compaction", () => {
  const keyed = (data, fields) => ({ data, ordering_key: "k", ...fields });

  test("of each key and type it sends the one in flight and the newest", async () => {
    const held = gate();
    const { tenant, receiver } = await laneOf(product, () => held.opened.then(() => 200), {
      compaction: true,
    });
    await tenant.publish(keyed("in flight"));
    await receiver.received(1);
    const later = new Date(Date.now() + HOUR).toISOString();
    const events = [
      keyed("old"),
      keyed("other type", { type: "stock.changed" }),
      keyed("older than the newest"),
      keyed("newest"),
      keyed("scheduled", { deliver_at: later }),
      keyed("other key", { ordering_key: "l" }),
      { data: "no key" },
      { data: "no key" },
    ];
    await tenant.publishMany(events.length, (n) => events[n]);
    held.open();
    await expect
      .poll(() => tenant.deliveries({ status: "pending" }))
      .toMatchObject([{ waiting_for: "schedule" }]);
    const ofKey = receiver.requests.filter(({ json }) => json.ordering_key === "k");
    expect(dataOf(ofKey)).toEqual(["in flight", "other type", "newest"]);
    expect(receiver.requests).toHaveLength(6);
    expect(await tenant.deliveries({ status: "cancelled" })).toMatchObject(
      Array(2).fill({ failure_reason: "superseded" }),
    );
  });

  test("an event does not give way to one that is held up by a scheduled one", async () => {
    const { tenant, receiver } = await laneOf(product, undefined, { compaction: true });
    const deliver_at = new Date(Date.now() + HOUR).toISOString();
    const events = [keyed("old"), keyed("due"), keyed("scheduled", { deliver_at }), keyed("held up")];
    await tenant.publishMany(events.length, (n) => events[n]);
    expect(dataOf(await receiver.received(1))).toEqual(["due"]);
  });

  test("it finds the newer event behind thousands of other types, also for later batch members", async () => {
    const config = { compaction: true, batch: { max_events: 250, wait_ms: 0 } };
    const { id, tenant, receiver } = await laneOf(product, undefined, config);
    await patch(id, { paused: true });
    await sleep(1000);
    for (const round of upTo(3))
      await tenant.publishMany(800, (n) => keyed(round * 800 + n, { type: `t${round * 800 + n}` }));
    const outdated = [1, 150, 249];
    await tenant.publishMany(3, (n) => keyed("new", { type: `t${outdated[n]}` }));
    await patch(id, { paused: false });
    await tenant.settled();
    expect(contentsOf(receiver.requests).flat()).toEqual([
      ...upTo(2400).filter((n) => !outdated.includes(n)),
      ...Array(3).fill("new"),
    ]);
  });

  test("a key that waits for a cancelled request holds up no other", async () => {
    const held = gate();
    const answer = ({ json }) => (json.data === "cancelled" ? held.opened.then(() => 200) : 200);
    const { tenant, receiver } = await laneOf(product, answer, { compaction: true, max_concurrency: 2 });
    await tenant.publish(keyed("cancelled"));
    await receiver.received(1);
    await product.admin.deliveries.cancel({ id: (await tenant.deliveries())[0].id });
    await tenant.publishMany(2, (n) => keyed(n, { ordering_key: ["k", "l"][n] }));
    await receiver.received(2);
    held.open();
    await tenant.settled();
    expect(dataOf(receiver.requests)).toEqual(["cancelled", 1, 0]);
  });

  test("a retry gives way to a newer event, and a replay neither gives way nor displaces one", async () => {
    const config = { compaction: true, retry_policy: { schedule_ms: [HOUR] } };
    const { id, tenant, receiver, recorded } = await laneOf(
      product,
      () => (receiver.requests.length > 1 ? 200 : 500),
      config,
    );
    await tenant.publish(keyed(1));
    await recorded(1);
    await tenant.publish(keyed(2));
    const [, superseded] = await tenant.settled();
    await patch(id, { paused: true });
    await sleep(1000);
    await tenant.publish(keyed(3));
    await product.admin.deliveries.replay({ id: superseded.id });
    await patch(id, { paused: false });
    await tenant.settled();
    expect(dataOf(receiver.requests)).toEqual([1, 2, 3, 1]);
  });

  test("an open circuit is probed with the newest of a long backlog, in a batch", async () => {
    const config = {
      compaction: true,
      batch: { wait_ms: 0 },
      circuit_breaker: { failures: 1, cooldown_ms: 300_000 },
      retry_policy: { schedule_ms: [HOUR] },
    };
    const { id, tenant, receiver, recorded } = await laneOf(product, () => 503, config);
    await tenant.publish(keyed("failed"));
    await recorded(1);
    for (const round of upTo(3)) await tenant.publishMany(800, (n) => keyed(round * 800 + n));
    receiver.answer = () => 200;
    await product.admin.endpoints.resume({ id });
    await receiver.received(2);
    expect(contentsOf(receiver.requests)).toEqual([["failed"], [2399]]);
  });
});

test.each([
  ["config.batch", { batch: {}, format: "raw" }],
  ["config.batch", { batch: {}, format: "cloudevents-binary" }],
  ["config.batch", { batch: {}, transformation: "data" }],
  [
    "config.batch",
    {
      batch: {},
      legacy_signature: { signed: "{type}.{body}", encoding: "hex", headers: { "X-S": "{signature}" } },
    },
  ],
  ["config.batch.max_events", { batch: { max_events: 251 } }],
  ["config.batch.max_bytes", { batch: { max_bytes: 2 ** 20 + 1 } }],
  ["config.headers.Webhook-Batch-Size", { headers: { "Webhook-Batch-Size": "2" } }],
  ["config.compaction", { compaction: true, ordering: "none" }],
])("%s is rejected in %j", async (field, config) => {
  await expect(laneOf(product, undefined, config)).rejects.toMatchObject({
    status: 422,
    errors: [{ field }],
  });
});
