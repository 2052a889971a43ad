import { expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { ONE_ATTEMPT, seedHistory, tenantClient } from "@/tests/support/history";

const product = useProduct();
const AN_HOUR_LATER = { retry_policy: { schedule_ms: [3_600_000] } };
const read = ({ id }) => product.admin.deliveries.get({ id });
const waitingFor = (delivery) => expect.poll(async () => (await read(delivery)).waiting_for);

async function setUp(answer, fields) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const endpoint = await tenant.endpoint(receiver, fields);
  const send = async (event) => (await tenant.deliveries({ event_id: (await tenant.publish(event)).id }))[0];
  return { tenant, receiver, endpoint, send };
}

test("a dead letter keeps all its attempts, and its replay arrives with the same webhook-id", async () => {
  const { tenant, receiver, endpoint, send } = await setUp(
    () => ({ status: 500, headers: { "x-why": "broken" }, body: "<b>no</b>" }),
    { config: { retry_policy: { schedule_ms: [100, 100] } } },
  );
  const { id, event_id } = await send({ version: "v2" });
  await tenant.settled();

  const dead = await read({ id });
  expect(dead).toMatchObject({
    status: "dead_lettered",
    failure_reason: "retries_exhausted",
    attempt_count: 3,
  });
  expect(dead.attempts.map((attempt) => attempt.attempt_number)).toEqual([1, 2, 3]);
  for (const [index, attempt] of dead.attempts.entries()) {
    const {
      host: _host,
      connection: _connection,
      "content-length": _length,
      ...sent
    } = receiver.requests[index].headers;
    expect(attempt.request_headers).toEqual(sent);
    expect(attempt).toMatchObject({
      url: receiver.url,
      http_status: 500,
      response_headers: { "x-why": "broken" },
      response_body: "<b>no</b>",
      error_type: "http_status",
    });
  }

  receiver.answer = () => 204;
  const { status, json: replay } = await product.request("POST", `/v1/deliveries/${id}/replay`, {
    body: { note: "fixed" },
  });
  expect([status, replay]).toMatchObject([202, { replay_of: id, event_id, note: "fixed" }]);
  expect(await tenant.settled()).toMatchObject([
    { id: replay.id, status: "delivered", delivered_at: expect.any(String) },
    { id, status: "dead_lettered", replayed_by: replay.id },
  ]);
  expect(receiver.accepted.map((request) => request.id)).toEqual([event_id]);
  receiver.accepted[0].verify(endpoint.secret);
  expect(await tenant.deliveries({ status: "dead_lettered", replayed: false })).toEqual([]);
  const { data: log } = await product.admin.auditLog.list({ tenant: tenant.id });
  expect(log[0]).toMatchObject({ action: "delivery.replayed", target_id: id });
});

test("every combination of filters returns the same as filtering the whole list", async () => {
  const { tenant, receiver, endpoint } = await setUp(({ json }) => (json.data % 2 ? 500 : 200), {
    config: ONE_ATTEMPT,
  });
  const paused = await tenant.endpoint(receiver, { paused: true });
  const [event] = await tenant.publishMany(6, (n) => ({ data: n, type: n < 3 ? "a" : "b" }));
  const drained = () =>
    expect.poll(() => tenant.deliveries({ endpoint_id: endpoint.id, status: "pending" })).toEqual([]);
  await drained();
  for (const { id } of (await tenant.deliveries({ endpoint_id: endpoint.id })).slice(0, 2)) {
    await product.admin.deliveries.replay({ id });
  }
  await product.admin.deliveries.cancel({ id: (await tenant.deliveries({ endpoint_id: paused.id }))[0].id });
  await drained();

  const all = await tenant.deliveries();
  expect(all).toHaveLength(14);
  const owners = [
    {},
    { endpoint_id: endpoint.id },
    { tenant: undefined, endpoint_id: paused.id },
    { event_id: event.id },
  ];
  for (const owner of owners) {
    for (const status of [undefined, "pending", "delivered", "dead_lettered", "cancelled"]) {
      for (const rest of [{}, { replayed: true }, { replayed: false, event_type: "b" }]) {
        const filter = Object.entries({ ...owner, status, ...rest }).filter(
          ([, value]) => value !== undefined,
        );
        const expected = all.filter((row) =>
          filter.every(
            ([name, value]) => value === (name === "replayed" ? row.replayed_by !== null : row[name]),
          ),
        );
        expect(await tenant.deliveries({ ...owner, status, ...rest, limit: 3 }), String(filter)).toEqual(
          expected,
        );
      }
    }
  }

  const { deliveries } = await tenantClient(product, await product.newTenant());
  for (const filter of [{}, { endpoint_id: endpoint.id }, { event_id: event.id }, { status: "pending" }]) {
    expect((await deliveries.list(filter)).data).toEqual([]);
  }
});

test("a rare filter stops within 100,000 rows, with a cursor that finds the rest", async () => {
  const { tenant, endpoint } = await setUp();
  await seedHistory(product, endpoint, { count: 2, status: "cancelled" });
  await seedHistory(product, endpoint, { count: 100_100, status: "delivered" });
  const query = { tenant: tenant.id, status: "cancelled" };
  const first = await product.admin.deliveries.list(query);
  expect(first).toEqual({ data: [], next_cursor: expect.any(String) });
  expect(await tenant.deliveries({ status: "cancelled" })).toHaveLength(2);
});

test("replaying a pending delivery sends it now, uses no retry and keeps its order", async () => {
  const { tenant, receiver, send } = await setUp(() => 500, { config: AN_HOUR_LATER });
  const head = await send({ ordering_key: "k", data: 1 });
  await send({ ordering_key: "k", data: 2 });
  const last = await send({ ordering_key: "k", data: 3 });
  await waitingFor(head).toBe("retry");
  expect(Date.parse((await read(head)).next_attempt_at)).toBeGreaterThan(Date.now() + 2_000_000);

  const blocked = await product.admin.deliveries.replay({ id: last.id });
  expect(blocked).toMatchObject({ id: last.id, waiting_for: "ordering", blocked_by: head.id });
  await product.admin.deliveries.replay({ id: head.id });
  await expect.poll(() => read(head)).toMatchObject({ attempt_count: 2, waiting_for: "retry" });

  receiver.answer = () => 200;
  const cancelled = await product.admin.deliveries.cancel({ id: head.id });
  expect(cancelled).toMatchObject({
    status: "cancelled",
    failure_reason: "cancelled_by_user",
    waiting_for: null,
  });
  await tenant.settled();
  expect(receiver.requests.map(({ json }) => json.data)).toEqual([1, 1, 2, 3]);
  await expect(product.admin.deliveries.cancel({ id: last.id })).rejects.toMatchObject({ status: 409 });
});

test("waiting_for names a schedule, a suspension, an open circuit breaker and a Retry-After", async () => {
  const scheduled = await setUp();
  const deliver_at = new Date(Date.now() + 3_600_000).toISOString();
  const later = await scheduled.send({ deliver_at });
  expect(later).toMatchObject({ waiting_for: "schedule", next_attempt_at: deliver_at });
  await product.admin.tenants.update({ id: scheduled.tenant.id, status: "suspended" });
  expect(await read(later)).toMatchObject({ waiting_for: "paused", next_attempt_at: null });

  const down = await setUp(() => 500, { config: { circuit_breaker: { failures: 1, cooldown_ms: 300_000 } } });
  await waitingFor(await down.send()).toBe("circuit_open");

  const busy = await setUp(() => ({ status: 429, headers: { "retry-after": "600" } }));
  await waitingFor(await busy.send()).toBe("retry");
  await waitingFor(await busy.send()).toBe("rate_limit");
});

test("a replay to a disabled or deleted endpoint is rejected, with how to fix it", async () => {
  const { tenant, endpoint, send } = await setUp(() => 410);
  const { id } = await send();
  await tenant.settled();
  const conflict = (text) => ({ status: 409, message: expect.stringContaining(text) });
  await expect(product.admin.deliveries.replay({ id })).rejects.toMatchObject(conflict("/resume"));
  await product.admin.endpoints.delete({ id: endpoint.id });
  await expect(product.admin.deliveries.replay({ id })).rejects.toMatchObject(conflict("deleted"));
});

test("deleting an endpoint with a large history and queued work sends nothing more, and logs no error", async () => {
  const { tenant, receiver, endpoint } = await setUp(undefined, { paused: true });
  await seedHistory(product, endpoint, { count: 10_000, status: "delivered" });
  for (let batch = 0; batch < 3; batch++) await tenant.publishMany(1000);
  await product.admin.endpoints.delete({ id: endpoint.id });

  await expect
    .poll(async () => (await product.admin.deliveries.list({ tenant: tenant.id, status: "pending" })).data)
    .toEqual([]);
  const cancelled = await tenant.deliveries({ status: "cancelled" });
  expect(cancelled.filter((row) => row.failure_reason === "endpoint_deleted")).toHaveLength(3000);
  expect(receiver.requests).toEqual([]);
  expect(product.hookhaul.logs()).not.toMatch(/"level":(50|"error")/);
});
