import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { GENERATORS } from "./generators";

const product = useProduct();

/** The first run installs the generators. */
const TIMEOUT_MS = 600_000;

const CONFIG = {
  headers: { "X-Tenant": "acme" },
  rate_limit: { per_second: 2.2, burst: 5 },
  retry_policy: { schedule_ms: [1000, 2000] },
  circuit_breaker: false,
  legacy_signature: "stripe",
  timeout_ms: 700,
};

test.each(Object.keys(GENERATORS))(
  "a client from %s changes only what was set, and reads the responses",
  async (generator) => {
    const { admin } = product;
    const [tenant, type] = [`-auth0|a+b&${generator}`, `${generator}:orders/create`];
    const receiver = await startReceiver();
    await admin.pools.put({ name: "eu", fallback: "default" });
    const before = await admin.tenants.put({
      id: tenant,
      name: "Before",
      pool: "eu",
      notification_emails: ["ops@example.com"],
      limits: { endpoints: 7 },
    });
    await admin.eventTypes.put({ name: type, description: "Before" });
    const endpointFor = (fields) =>
      admin.endpoints.create({ tenant, url: receiver.url, event_types: [type], ...fields });
    const { id: active } = await endpointFor();
    const { id } = await endpointFor({ paused: true, config: CONFIG });
    const endpoint = await admin.endpoints.get({ id });
    await admin.events.publish({ tenant, type, data: {} });
    const deliveries = async () =>
      (await admin.deliveries.list({ endpoint_id: active, status: "delivered" })).data;
    await expect.poll(deliveries).toHaveLength(1);
    const [{ id: delivery }] = await deliveries();

    const folder = mkdtempSync(join(tmpdir(), "hookhaul-client-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "openapi.json"), (await product.request("GET", "/v1/openapi.json")).text);
    const [{ url: server, adminKey }, url] = [product.hookhaul, `${receiver.url}?moved`];
    const printed = await GENERATORS[generator](folder, [server, adminKey, tenant, type, id, url, delivery]);

    expect(printed.trim().split("\n")).toEqual([
      "no canary: true",
      "endpoints: 2",
      "rate: 2.2",
      "attempt: 200",
      `event: ${type}`,
      "admins are listed: true",
      "caller: api_key",
      "steps in the statistics: true",
      "error: not_found",
    ]);
    expect(await admin.tenants.get({ id: tenant })).toEqual({ ...before, name: "After" });
    expect(await admin.eventTypes.get({ name: type })).toMatchObject({
      description: "Before",
      deprecated: true,
    });
    expect(await admin.endpoints.get({ id })).toEqual({
      ...endpoint,
      url,
      description: "After",
      config: {
        ...endpoint.config,
        timeout_ms: 900,
        retry_policy: { schedule_ms: [1000, 2000], on_client_error: "fail" },
      },
      updated_at: expect.any(String),
    });
    expect((await receiver.received(2))[1].json).toMatchObject({ type, data: { amount: 4999 } });
  },
  TIMEOUT_MS,
);
