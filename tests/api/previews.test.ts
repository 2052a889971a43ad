import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { expectInvalid, outcomes } from "./helpers";

const product = useSharedProduct();

const preview = (tenant, event_type, filter) =>
  product.admin.subscriptions.preview({ tenant: tenant.id, event_type, filter });

test("a preview agrees with routing to the last digit, and the SDK keeps the digits", async () => {
  const tenant = await product.newTenant();
  const { id } = await tenant.endpoint(await startReceiver(), { event_types: [] });
  const filter = new RawJson('{"data.id":820982911946154508}');
  const created = await product.admin.subscriptions.create({ id, event_type: "a_b.*", filter });
  const data = ["820982911946154508", "820982911946154509"].map((digits) => new RawJson(`{"id":${digits}}`));
  const receipts = await tenant.publishMany(2, (n) => ({ type: "a_b.c", data: data[n], metadata: data[n] }));
  await tenant.publish({ type: "axb.c", data: data[0] });
  await (await product.newTenant()).publish({ type: "a_b.c", data: data[0] });

  expect(receipts.map((receipt) => receipt.matched_endpoints)).toEqual([1, 0]);
  expect(await preview(tenant, "a_b.*", filter)).toMatchObject({
    data: [
      { id: receipts[1].id, matched: false },
      { id: receipts[0].id, matched: true },
    ],
    timed_out: false,
  });
  expect(created.filter.text).toBe(filter.text);
  expect((await product.admin.subscriptions.list({ id })).data[0].filter.text).toBe(filter.text);
  const event = await product.admin.events.get({ id: receipts[0].id });
  expect([event.data.text, event.metadata.text]).toEqual([data[0].text, data[0].text]);
  expect(await product.admin.endpoints.get({ id })).toMatchObject({
    event_types: [],
    filtered_event_types: ["a_b.*"],
  });
});

test("a bad filter is rejected as it is on saving, even with no event to try", async () => {
  await expectInvalid(preview(await product.newTenant(), "*", { "data.a": { gt: [] } }), "filter.data.a.gt");
});

test("a preview tries at most 50 events and 1 MiB, and none that was erased", async () => {
  const tenant = await product.newTenant();
  const receipts = await tenant.publishMany(60);
  await product.admin.events.erasePayload({ id: receipts[59].id });
  const { data } = await preview(tenant, "*");
  expect(data.map(({ id }) => id)).toEqual(
    receipts
      .slice(9, 59)
      .map(({ id }) => id)
      .reverse(),
  );
  await tenant.publishMany(3, () => ({ data: "x".repeat(400_000) }));
  expect((await preview(tenant, "*")).data).toHaveLength(2);
});

test("a slow filter is stopped, and repeating it is rejected for that tenant alone", async () => {
  const tenant = await product.newTenant();
  // Text with no pattern to it, since the matcher remembers states that it has met.
  const noise = (seed) => createHash("shake256", { outputLength: 9000 }).update(String(seed)).digest();
  await tenant.publishMany(50, (n) => ({ data: Array.from(noise(n), (byte) => "ab"[byte % 2]).join("") }));
  const slow = { data: { regex: "a[ab]{400}[^ab]" } };
  const { data, timed_out } = await preview(tenant, "*", slow);
  expect([timed_out, data.length < 50]).toEqual([true, true]);
  expect((await outcomes(5, () => preview(tenant, "*", slow))).rate_limited).toBeGreaterThan(0);
  expect(await preview(await product.newTenant(), "*")).toEqual({ data: [], timed_out: false });
});
