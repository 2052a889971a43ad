import { afterAll, beforeAll, expect, test } from "vitest";
import { startServers } from "@/tests/harness";
import { startProduct, startReceiver } from "@/tests/support";
import { newKey, outcomes } from "./helpers";
import { makerFor, OPERATIONS, ROUTES, send } from "./routes";

let servers;
beforeAll(async () => void (servers = await startServers()));
afterAll(() => servers?.stop());

test("every route answers 503 while Postgres is frozen or dead, and works again unaided", async () => {
  const product = await startProduct({ servers, workers: 0 });
  const receiver = await startReceiver();
  const [tenant, spare] = [await product.newTenant(), await product.newTenant()];
  const { key } = await newKey(product, tenant.id);
  const calls = [() => product.request("GET", "/v1/endpoints", { key })];
  for (const [name, operation] of OPERATIONS) {
    // With the admin key of the settings, these ask Postgres nothing.
    if (name.startsWith("me.") || name === "endpoints.defaults") continue;
    const fields = await ROUTES[name][1](
      makerFor(product, name === "tenants.delete" ? spare : tenant, receiver),
    );
    calls.push((headers) => send(product, operation, fields, { headers }));
  }
  const expectRefusals = async () => {
    const replies = await Promise.all(calls.flatMap((call) => [call(), call({ "idempotency-key": "k" })]));
    const others = replies.filter(({ status, headers }) => status !== 503 || !headers.has("retry-after"));
    expect(
      others.map(({ text }) => text),
      product.hookhaul.logs().match(/.*"error".*/)?.[0],
    ).toEqual([]);
    expect((await product.request("GET", "/readyz")).status).toBe(503);
  };
  const recovered = () => expect.poll(async () => (await calls[0]()).status).toBe(200);

  servers.postgres.freeze();
  await expectRefusals();
  servers.postgres.thaw();
  await recovered();
  await servers.postgres.kill();
  await expectRefusals();
  await servers.postgres.restart();
  await recovered();
  for (const call of calls) {
    const { status, text } = await call();
    expect(status, text).toBeLessThan(300);
  }
});

test("with Redis frozen or dead, publishing goes on and each process keeps the limits itself", async () => {
  const product = await startProduct({ servers, workers: 0 });
  const receiver = await startReceiver();
  for (const fault of ["freeze", "kill"]) {
    await servers.redis[fault]();
    const tenant = await product.newTenant({ limits: { manual_sends_per_minute: 3 } });
    const { api } = await newKey(product, tenant.id, ["manage", "publish"]);
    const { id } = await tenant.endpoint(receiver);
    expect(await outcomes(20, (data) => api.events.publish({ type: "a", data }))).toEqual({ ok: 20 });
    expect(await outcomes(5, () => api.endpoints.test({ id }))).toEqual({ ok: 3, rate_limited: 2 });
  }
});
