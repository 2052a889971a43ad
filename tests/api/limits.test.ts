import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { newKey, outcomes, refusal, times } from "./helpers";

const product = useSharedProduct();

test("a tenant's requests are limited by the second, and nobody else's", async () => {
  const [tenant, other] = [
    await product.newTenant({ limits: { requests_per_second: 2 } }),
    await product.newTenant(),
  ];
  const [{ key }, neighbour] = [
    await newKey(product, tenant.id, ["publish"]),
    await newKey(product, other.id),
  ];
  const publish = () => product.request("POST", "/v1/events", { key, body: { type: "a", data: 1 } });
  const first = await publish();
  expect(first.headers.get("ratelimit")).toBe('"requests_per_second";r=1;t=1');
  expect(first.headers.get("ratelimit-policy")).toBe('"requests_per_second";q=2;w=1');

  const refused = (await times(30, publish)).find(({ status }) => status === 429);
  expect(refused.json.detail).toContain("limits.requests_per_second");
  expect(refused.headers.get("retry-after")).toBe("1");
  expect(refused.headers.get("ratelimit")).toContain("r=0");
  expect(await outcomes(10, () => tenant.publish())).toEqual({ ok: 10 });
  expect(await outcomes(10, () => neighbour.api.endpoints.list())).toEqual({ ok: 10 });
  await expect.poll(async () => (await publish()).status).toBe(202);
});

test("tests, verifications and single replays share one limit, across keys and processes", async () => {
  const [tenant, receiver] = [
    await product.newTenant({ limits: { manual_sends_per_minute: 5 } }),
    await startReceiver(),
  ];
  const here = (await newKey(product, tenant.id)).api;
  const there = product.clientFor((await newKey(product, tenant.id)).key, product.hookhaul.webs[1].url);
  const fields = { url: receiver.url, event_types: ["*"], verify_url: true };
  const { id } = await tenant.endpoint(receiver, fields);
  await tenant.publish();
  const [delivery] = await tenant.deliveries();
  let edits = 0;
  const sends = [
    () => here.endpoints.create(fields),
    () => there.endpoints.test({ id }),
    () => here.endpoints.verify({ id }),
    () => there.endpoints.update({ id, url: `${receiver.url}/${++edits}` }),
    () => here.deliveries.replay({ id: delivery.id }),
  ];
  for (const send of sends) await send();
  const sent = receiver.requests.length;
  for (const send of sends) {
    expect(await refusal(send())).toMatchObject({
      status: 429,
      code: "rate_limited",
      retryAfterS: expect.any(Number),
    });
  }
  expect(receiver.requests).toHaveLength(sent);
  expect((await here.endpoints.update({ id, description: "Sends nothing" })).url).toBe(`${receiver.url}/1`);
  expect((await here.endpoints.list()).data).toHaveLength(2);
});
