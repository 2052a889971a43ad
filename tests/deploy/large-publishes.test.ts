import { request } from "node:http";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { newKey, times } from "@/tests/api/helpers";
import { waitingForLocks } from "@/tests/pipeline/support";
import { startReceiver, useProduct } from "@/tests/support";

const MIB = 1024 * 1024;
const product = useProduct({ workers: 0 });

/** Starts a request with a body of `bytes`, and sends the first `sentBytes` of it. */
function upload({ path = "/v1/events/batch", json, key, bytes = 10 * MIB, sentBytes = bytes }) {
  const body = Buffer.alloc(sentBytes, " ").fill(json, 0, json.length);
  const headers = { authorization: `Bearer ${key}`, "content-length": bytes };
  const sending = request(product.hookhaul.url + path, { method: "POST", headers, agent: false });
  const state = { finish: () => sending.end(Buffer.alloc(bytes - sentBytes, " ")) };
  state.response = new Promise((resolve) => sending.on("response", resolve).on("error", resolve)).then(
    (response) => {
      state.status = response.statusCode;
      return { status: response.statusCode, retryAfter: response.headers?.["retry-after"] };
    },
  );
  state.sent = new Promise((resolve) => sending.write(body, resolve));
  onTestFinished(() => void sending.destroy());
  return state;
}

async function publisher() {
  const tenant = await product.newTenant();
  const { key } = await newKey(product, tenant.id, ["publish"]);
  return { tenant, key, json: '{"events": [{"type": "a", "data": 1}]}' };
}

/** Makes a publish with the ordering key "k" wait in Postgres, until the returned function is called. */
async function lockOrderingKey(tenant) {
  await tenant.publish({ ordering_key: "k" });
  const locker = new pg.Client(product.hookhaul.databaseUrl);
  await locker.connect();
  onTestFinished(() => locker.end());
  await locker.query("BEGIN");
  await locker.query(
    "SELECT FROM key_sequences WHERE tenant_id = (SELECT id FROM tenants WHERE external_id = $1) FOR UPDATE",
    [tenant.id],
  );
  return () => locker.query("COMMIT");
}

test("large bodies beyond a caller's share are rejected unread, in the Svix API too, and others are served", async () => {
  const [busy, other] = [await publisher(), await publisher()];
  const unlock = await lockOrderingKey(busy.tenant);

  // Heavy enough for the connection of large writes, which the lock then holds up.
  const event = { type: "a", data: "x".repeat(800_000), ordering_key: "k" };
  const json = JSON.stringify({ events: [event, event, event] });
  const admitted = await times(3, () => upload({ ...busy, json }));
  await Promise.all(admitted.map(({ sent }) => sent));
  await expect.poll(() => waitingForLocks(product)).not.toEqual([]);

  const svix = { path: `/api/v1/app/${busy.tenant.id}/msg`, json: '{"eventType": "a", "payload": {}}' };
  const rejected = [upload(busy), upload({ ...busy, ...svix, bytes: 2 * MIB + 1 })];
  expect((await upload(other).response).status).toBe(202);
  expect((await upload({ ...busy, bytes: 1000 }).response).status).toBe(202);
  for (const { response } of rejected) expect(await response).toEqual({ status: 503, retryAfter: "1" });

  await unlock();
  for (const { response } of admitted) expect((await response).status).toBe(202);
  expect((await upload(busy).response).status).toBe(202);
});

test("a stalled upload holds nothing at first, and later gives way to a request that waits", async () => {
  const caller = await publisher();
  const barelyBegun = await times(10, () => upload({ ...caller, sentBytes: 1000 }));
  const stalled = await times(3, () => upload({ ...caller, sentBytes: 9 * MIB }));
  await Promise.all([...barelyBegun, ...stalled].map(({ sent }) => sent));

  expect((await upload(caller).response).status).toBe(202);
  await expect.poll(() => stalled.map(({ status }) => status)).toContain(503);
  barelyBegun[0].finish();
  expect((await barelyBegun[0].response).status).toBe(202);
});

test("another tenant's batch is accepted while 1,000 events for 100 endpoints are stored", async () => {
  const [wide, other, receiver] = [
    await product.newTenant(),
    await product.newTenant(),
    await startReceiver(),
  ];
  const unlock = await lockOrderingKey(wide);
  await times(100, () => wide.endpoint(receiver));
  await other.endpoint(receiver);
  const publishWide = () => wide.publishMany(1000, (n) => ({ data: n, ordering_key: "k" }));
  const first = publishWide();
  await expect.poll(() => waitingForLocks(product)).not.toEqual([]);

  const others = other.publishMany(1000, () => ({ data: "x".repeat(1000) }));
  await expect(publishWide()).rejects.toMatchObject({ status: 503 });
  await unlock();
  expect(await others).toHaveLength(1000);
  expect(await first).toHaveLength(1000);
});
