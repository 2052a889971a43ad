import examples from "@octokit/webhooks-examples" with { type: "json" };
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useProduct } from "@/tests/support";

const product = useProduct({
  env: { HOOKHAUL_ENDPOINT_DEFAULTS: '{"retry_policy": {"schedule_ms": [100]}}' },
});

test("a published event arrives signed, with the documented headers and envelope", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const { secret } = await tenant.endpoint(receiver);
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  const { json: receipt } = await product.request("POST", "/v1/events", {
    headers: { traceparent },
    body: `{"tenant":"${tenant.id}","type":"payment.completed","data":{"amount":4999},"source":"billing",
      "version":"2026-07-01","timestamp":"2026-07-01T11:00:00+02:00","metadata":{"n":1.0},
      "idempotency_key":"pay_1","ordering_key":"order_17"}`,
  });

  const [request] = await receiver.received(1);
  const [delivery] = await tenant.settled();
  expect(request.body.toString()).toBe(
    `{"id":"${receipt.id}","type":"payment.completed","timestamp":"2026-07-01T11:00:00+02:00","source":"billing",` +
      `"version":"2026-07-01","idempotency_key":"pay_1","ordering_key":"order_17","sequence":1,` +
      `"metadata":{"n":1.0},"data":{"amount":4999}}`,
  );
  expect(request.verify(secret).id).toBe(receipt.id);
  expect(request.headers).toMatchObject({
    "content-type": "application/json",
    "user-agent": expect.stringMatching(/^Hookhaul\/\d/),
    "webhook-id": receipt.id,
    "webhook-delivery-id": delivery.id,
    "webhook-attempt": "1",
    "webhook-event-type": "payment.completed",
    "webhook-version": "2026-07-01",
    traceparent: expect.stringMatching(/^00-0af7651916cd43dd8448eb211c80319c-(?!b7ad6b)[0-9a-f]{16}-01$/),
  });

  const { attempts, ...logged } = await product.admin.deliveries.get({ id: delivery.id });
  expect(logged).toMatchObject({ status: "delivered", attempt_count: 1, delivered_at: expect.any(String) });
  expect(request.headers).toMatchObject(attempts[0].request_headers);
});

test("every GitHub example payload arrives once, byte for byte, and verifies", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const { secret } = await tenant.endpoint(receiver);
  const payloads = examples.flatMap(({ name, examples }) =>
    examples.map((example, index) => ({ type: name, text: JSON.stringify(example, null, index % 3) })),
  );
  expect(payloads.length).toBeGreaterThan(300);

  const published = new Map();
  await Promise.all(
    payloads.map(async ({ type, text }) => {
      published.set((await tenant.publish({ type, data: new RawJson(text) })).id, text);
    }),
  );
  await tenant.settled();

  expect(receiver.requests.map(({ id }) => id).sort()).toEqual([...published.keys()].sort());
  for (const request of receiver.requests) {
    request.verify(secret);
    const data = Buffer.from(`,"data":${published.get(request.id)}}`);
    expect(request.body.subarray(-data.length).equals(data)).toBe(true);
  }
});

test.each([
  '{"b":1, "a":2,"10":0,"id":820982911946154508,"p":1.10}',
  '"x\\u0000y"',
  '"\\ud800"',
  '"🚚 é"',
  "[]",
  "0",
  "null",
  `"${"x".repeat(1024 * 1024 - 2)}"`,
])("data keeps its bytes on the first attempt and on a retry: %#", async (text) => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(({ attempt }) => (attempt === 1 ? 500 : 200));
  await tenant.endpoint(receiver, { config: { retry_policy: { schedule_ms: [100] } } });
  await tenant.publish({ data: new RawJson(text) });

  for (const request of await receiver.received(2)) {
    expect(request.rawData).toBe(text);
    expect(Number(request.headers["content-length"])).toBe(request.body.length);
  }
});

test("of three endpoints, only the two that fail are retried, each time with a fresh signature", async () => {
  const tenant = await product.newTenant();
  const failOnce = ({ attempt }) => (attempt === 1 ? 500 : 200);
  const receivers = await Promise.all([startReceiver(), startReceiver(failOnce), startReceiver(failOnce)]);
  const config = { retry_policy: { schedule_ms: [1300] } };
  const endpoints = await Promise.all(receivers.map((receiver) => tenant.endpoint(receiver, { config })));
  const { id } = await tenant.publish();
  await tenant.settled();

  expect(receivers.map(({ requests }) => requests.length)).toEqual([1, 2, 2]);
  for (const index of [1, 2]) {
    const [first, second] = receivers[index].requests;
    expect([first.id, second.id]).toEqual([id, id]);
    expect(Number(second.headers["webhook-timestamp"])).toBeGreaterThan(
      Number(first.headers["webhook-timestamp"]),
    );
    expect(second.verify(endpoints[index].secret).id).toBe(id);
  }
});

test("a retry after two rotations verifies with every secret that has not expired", async () => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(({ attempt }) => (attempt === 1 ? 500 : 200));
  const { id, secret } = await tenant.endpoint(receiver, {
    config: { retry_policy: { schedule_ms: [3_600_000] } },
  });
  await tenant.publish();
  await expect.poll(async () => (await tenant.deliveries())[0].attempt_count).toBe(1);

  const secrets = [secret];
  for (let turn = 0; turn < 2; turn++)
    secrets.push((await product.admin.endpoints.rotateSecret({ id })).secret);
  await product.admin.deliveries.replay({ id: (await tenant.deliveries())[0].id });

  const [first, retry] = await receiver.received(2);
  for (const each of secrets) expect(retry.verify(each).id).toBe(first.id);
});

test("waiting for a slot is no part of an attempt, and the endpoint's concurrency holds", async () => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(() => sleep(80, 200));
  // Queueing inside the attempt would take 4 s for the last of these.
  await tenant.endpoint(receiver, { config: { timeout_ms: 3000, max_concurrency: 20 } });
  await tenant.publishMany(1000);

  const deliveries = await tenant.settled();
  expect(new Set(deliveries.map(({ status, attempt_count }) => `${status} ${attempt_count}`))).toEqual(
    new Set(["delivered 1"]),
  );
  expect(receiver.requests).toHaveLength(1000);
  expect(receiver.mostAtOnce).toBe(20);
});

test("a scheduled event waits until its time", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver);
  const at = Date.now() + 1500;
  await tenant.publish({ data: "later", deliver_at: new Date(at).toISOString() });
  await tenant.publish({ data: "past", deliver_at: "2001-01-01T00:00:00Z" });

  const requests = await receiver.received(2);
  expect(requests.find(({ json }) => json.data === "later").at).toBeGreaterThanOrEqual(at);
});

test("a 4xx is retried unless the endpoint opts out, and then 408 and 429 still are", async () => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(({ json, attempt }) => (attempt === 1 ? json.data : 200));
  const endpointWith = (on_client_error) =>
    tenant.endpoint(receiver, { config: { retry_policy: { schedule_ms: [100], on_client_error } } });
  const [retrying, failing] = [await endpointWith("retry"), await endpointWith("fail")];
  await tenant.publishMany(3, (n) => ({ data: [404, 408, 429][n] }));
  await tenant.settled();

  const results = async ({ id }) =>
    (await tenant.deliveries({ endpoint_id: id }))
      .map((each) => each.failure_reason ?? each.status)
      .reverse();
  expect(await results(retrying)).toEqual(["delivered", "delivered", "delivered"]);
  expect(await results(failing)).toEqual(["client_error", "delivered", "delivered"]);
});

test("500 failures in a row do not disable an endpoint", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(() => 500)]);
  const config = { circuit_breaker: false, retry_policy: { schedule_ms: [] } };
  const { id } = await tenant.endpoint(receiver, { config });
  await tenant.publishMany(500);

  expect((await tenant.settled()).filter((each) => each.failure_reason === "retries_exhausted")).toHaveLength(
    500,
  );
  expect(await product.admin.endpoints.get({ id })).toMatchObject({
    status: "active",
    failing_since: expect.any(String),
  });
});

test("both processes are healthy and ready, and no error was logged", async () => {
  for (const { url } of [...product.hookhaul.webs, ...product.hookhaul.workers]) {
    for (const path of ["/healthz", "/readyz"]) expect((await fetch(url + path)).status).toBe(200);
  }
  expect(product.loggedErrors()).toEqual([]);
});

test("a retry policy that names no waits follows the operator's", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(() => 500)]);
  const { config } = await tenant.endpoint(receiver, {
    config: { retry_policy: { on_client_error: "fail" } },
  });
  expect(config.retry_policy).toEqual({ schedule_ms: [100], on_client_error: "fail" });
  await tenant.publish();
  expect(await tenant.settled()).toMatchObject([{ status: "dead_lettered", attempt_count: 2 }]);
});
