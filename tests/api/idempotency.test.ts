import { expect, test } from "vitest";
import { gate, startReceiver, useProduct } from "@/tests/support";
import { newKey, refusal, times } from "./helpers";

const product = useProduct({ webs: 2, workers: 0 });
const adminOn = (web) => product.clientFor(product.hookhaul.adminKey, web.url);

async function setUp(tenantFields) {
  const [tenant, receiver] = [await product.newTenant(tenantFields), await startReceiver()];
  const fields = { tenant: tenant.id, url: receiver.url, event_types: [] };
  const options = { idempotencyKey: tenant.id };
  return {
    tenant,
    receiver,
    options,
    create: (api = product.admin, more = {}) => api.endpoints.create({ ...fields, ...more }, options),
    count: async () => (await product.admin.endpoints.list({ tenant: tenant.id })).data.length,
  };
}

test("concurrent retries on two processes get one endpoint and the same response", async () => {
  const { create, count } = await setUp();
  const responses = await times(12, (n) => create(adminOn(product.hookhaul.webs[n % 2])));
  expect(responses).toEqual(Array(12).fill(responses[0]));
  expect(await count()).toBe(1);
});

test("a key belongs to one actor, one path and one body", async () => {
  const { tenant, options, create } = await setUp();
  const first = await create();
  expect((await refusal(create(product.admin, { description: "x" }))).code).toBe("idempotency_conflict");
  const second = await create((await newKey(product, tenant.id)).api);
  expect(second.id).not.toBe(first.id);
  const rotate = ({ id }) => product.admin.endpoints.rotateSecret({ id }, options);
  expect(await rotate(first)).toEqual(await rotate(first));
  expect(await rotate(second)).not.toEqual(await rotate(first));
});

test("a batch is stored once, and its retry is marked as replayed", async () => {
  const { tenant } = await setUp();
  const request = {
    body: { events: [{ tenant: tenant.id, type: "a", data: 1 }] },
    headers: { "idempotency-key": "batch" },
  };
  const send = () => product.request("POST", "/v1/events/batch", request);
  const [first, second] = [await send(), await send()];
  expect([second.status, second.text]).toEqual([202, first.text]);
  expect([first, second].map(({ headers }) => headers.get("idempotent-replayed"))).toEqual([null, "true"]);
});

test("an error is not saved", async () => {
  const { tenant, receiver, create } = await setUp({ limits: { endpoints: 1 } });
  const { id } = await tenant.endpoint(receiver);
  expect((await refusal(create())).code).toBe("limit_reached");
  await product.admin.endpoints.delete({ id });
  expect((await create()).status).toBe("active");
});

test("a response is saved for 24 hours", async () => {
  const { create, count } = await setUp();
  const age = (by) => product.sql("UPDATE kept_replies SET expires_at = expires_at - $1::interval", [by]);
  await create();
  await age("23 hours 55 minutes");
  await create();
  expect(await count()).toBe(1);
  await age("6 minutes");
  await create();
  expect(await count()).toBe(2);
});

test("a retry during an endpoint's verification waits for the verified endpoint", async () => {
  const { receiver, create } = await setUp();
  const verification = gate();
  receiver.answer = () => verification.opened.then(() => 200);
  const first = create(product.admin, { verify_url: "post" });
  await receiver.received(1);
  const retry = create(product.admin, { verify_url: "post" });
  expect((await refusal(create())).code).toBe("idempotency_conflict");
  verification.open();
  expect(await retry).toEqual({ ...(await first), status: "active" });
});

test("a process that dies in mid-request does not block the key", async () => {
  const { tenant, receiver, options } = await setUp();
  const { id } = await tenant.endpoint(receiver);
  const doomed = product.hookhaul.webs[1];
  receiver.answer = () => gate().opened;
  const lost = refusal(adminOn(doomed).endpoints.test({ id }, options));
  await receiver.received(1);
  doomed.signal("SIGKILL");
  await lost;
  const [{ seconds }] = await product.sql(
    "SELECT extract(epoch FROM max(locked_until) - now())::float AS seconds FROM kept_replies",
  );
  expect(seconds).toBeLessThanOrEqual(10.001);
  await product.sql("UPDATE kept_replies SET locked_until = locked_until - interval '10 s'");
  receiver.answer = () => 200;
  expect((await product.admin.endpoints.test({ id }, options)).http_status).toBe(200);
});

test("a key that is used again with another query is a conflict, not the first response", async () => {
  const [first, second] = [await product.newTenant(), await product.newTenant()];
  const request = {
    body: [{ specversion: "1.0", id: "1", source: "/s", type: "a" }],
    headers: { "content-type": "application/cloudevents-batch+json", "idempotency-key": first.id },
  };
  const statuses = [];
  for (const { id } of [first, first, second])
    statuses.push((await product.request("POST", `/v1/events/batch?tenant=${id}`, request)).status);
  expect(statuses).toEqual([202, 202, 409]);
});
