import { expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";

const product = useProduct({ env: { HOOKHAUL_ENDPOINT_DEFAULTS: '{"timeout_ms": 9000}' } });

const WELL = { failing_since: null, last_failure: null, circuit_open_until: null, held_until: null };

test("an endpoint shows its last failure and its open circuit until a delivery succeeds", async () => {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver(() => 503)];
  const config = {
    circuit_breaker: { failures: 1, cooldown_ms: 300_000 },
    retry_policy: { schedule_ms: [100] },
  };
  const { id, ...created } = await tenant.endpoint(receiver, { config });
  const read = () => product.admin.endpoints.get({ id });
  expect(created).toMatchObject(WELL);

  await tenant.publish();
  await expect.poll(read).toMatchObject({
    last_failure: { error_type: "http_status", error: expect.stringContaining("503") },
    circuit_open_until: expect.any(String),
  });
  receiver.answer = () => 200;
  await product.admin.endpoints.test({ id });
  await expect.poll(read).toMatchObject(WELL);
});

test("an endpoint shows its receiver's Retry-After delay", async () => {
  const receiver = await startReceiver(() => ({ status: 429, headers: { "retry-after": "600" } }));
  const tenant = await product.newTenant();
  const { id } = await tenant.endpoint(receiver);
  await tenant.publish();
  const heldForMs = async () =>
    Date.parse((await product.admin.endpoints.get({ id })).held_until) - Date.now();
  await expect.poll(heldForMs).toBeGreaterThan(500_000);
});

test("the defaults are the operator's", async () => {
  expect(await product.admin.endpoints.defaults()).toMatchObject({ timeout_ms: 9000, max_concurrency: 10 });
});
