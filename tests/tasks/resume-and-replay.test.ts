import { expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";

const product = useProduct();
const since = "2020-01-01T00:00:00Z";

async function disabledEndpoint(missed) {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver(() => 410)];
  const { id } = await tenant.endpoint(receiver, { config: { ordering: "strict" } });
  await tenant.publishMany(missed);
  await tenant.settled();
  receiver.answer = () => 200;
  const replay = (fields) =>
    product.admin.replays.create({ tenant: tenant.id, endpoint_id: id, since, resume: true, ...fields });
  const status = async () => (await product.admin.endpoints.get({ id })).status;
  const received = () => receiver.accepted.map(({ json }) => json.data);
  return { id, tenant, replay, status, received };
}

test("an event that is published before the replay is queued still arrives after the missed ones", async () => {
  const { tenant, replay, status, received } = await disabledEndpoint(2);
  expect(await replay({ dry_run: true })).toEqual({ total: 2 });
  await expect(replay({ resume: false })).rejects.toMatchObject({ status: 409 });
  await expect(replay({ endpoint_id: null })).rejects.toMatchObject({ errors: [{ field: "endpoint_id" }] });
  expect(await status()).toBe("disabled");

  await product.hookhaul.workers[0].stop();
  await replay();
  await tenant.publish({ data: 2 });
  await product.hookhaul.startWorker();
  await expect.poll(received).toEqual([0, 1, 2]);
  expect(await status()).toBe("active");
});

test("no event is lost or out of order when publishing never stops", async () => {
  const { tenant, replay, received } = await disabledEndpoint(5);
  let [count, isQueued] = [5, false];
  const publishing = (async () => {
    while (!isQueued) await tenant.publish({ data: count++ });
  })();
  const { id } = await replay();
  await expect.poll(async () => (await product.admin.replays.get({ id })).status).toBe("done");
  isQueued = true;
  await publishing;
  await tenant.settled();
  expect(received()).toEqual(Array.from({ length: count }, (_, n) => n));
});

test("the endpoint is resumed even if there is nothing to replay", async () => {
  const { replay, status } = await disabledEndpoint(1);
  await replay({ event_type: "other" });
  await expect.poll(status).toBe("active");
});

test("an endpoint that a user pauses while the replay is queued stays paused", async () => {
  const { id, replay, status, received } = await disabledEndpoint(2);
  await Promise.all(product.hookhaul.workers.map((worker) => worker.stop()));
  const started = await replay();
  await product.admin.endpoints.pause({ id });
  await product.hookhaul.startWorker();
  await expect.poll(() => product.admin.replays.get({ id: started.id })).toMatchObject({ status: "done" });
  expect(await status()).toBe("paused");

  await product.admin.endpoints.resume({ id });
  await expect.poll(received).toEqual([0, 1]);
});
