import { expect, test } from "vitest";
import { PAYLOAD_SEARCH } from "@/lib/contract/schemas/event";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { seedHistory, tenantClient } from "@/tests/support/history";

const product = useSharedProduct();

/** `fields` is JSON text, so that its escapes are stored as they are written. */
async function publishRaw(tenant, fields) {
  const body = `{"tenant": "${tenant.id}", "type": "order.created", ${fields}}`;
  return (await product.request("POST", "/v1/events", { body })).json.id;
}

async function pagesOf(query, client = product.admin) {
  const pages = [];
  do pages.push(await client.events.list({ ...query, cursor: pages.at(-1)?.next_cursor }));
  while (pages.at(-1).next_cursor);
  return pages;
}

const idsOf = (pages) => pages.flatMap(({ data }) => data.map(({ id }) => id));

test("finds literal text in data and metadata, in any ASCII case and with any JSON escape", async () => {
  const tenant = await product.newTenant();
  const payloads = {
    order: `"data": {"order": "ORD-1042"}`,
    metadata: `"data": 1, "metadata": {"note": "for ord-1042"}`,
    percent: `"data": "100% a_b"`,
    lookalike: String.raw`"data": "1000 axb\n"`,
    path: String.raw`"data": "C:\\Temp"`,
    plain: `"data": "Café 😀 a/b <i>"`,
    escaped: String.raw`"data": "\u0043af\u00E9 \ud83d\ude00 a\/b \u003ci\u003e"`,
    upper: `"data": "CAFÉ"`,
    quoted: String.raw`"data": "say \"(hi)\"\nbye"`,
  };
  const names = new Map();
  for (const [name, fields] of Object.entries(payloads)) names.set(await publishRaw(tenant, fields), name);

  for (const [contains, expected] of [
    ["Ord-1042", ["order", "metadata"]],
    ['"order": "ord', ["order"]],
    ["100%", ["percent"]],
    ["a_b", ["percent"]],
    ["a.b", []],
    ["c:\\temp", ["path"]],
    ["c:\\\\temp", ["path"]],
    ["café", ["plain", "escaped"]],
    ["cafÉ", ["upper"]],
    ["😀 A/B <I>", ["plain", "escaped"]],
    ["\\u00e9", ["escaped"]],
    ['"(hi)"\nbye', ["quoted"]],
    ['1{"note', []],
    ["[^$*+?{|'", []],
    ["😀".repeat(PAYLOAD_SEARCH.maxTextLength / 2), []],
    ["a\\".repeat(PAYLOAD_SEARCH.maxTextLength / 2), []],
  ]) {
    const found = idsOf(await pagesOf({ tenant: tenant.id, contains })).map((id) => names.get(id));
    expect.soft(found.reverse(), contains).toEqual(expected);
  }
});

test("obeys the other filters, and finds no erased payload and no other tenant's event", async () => {
  const [tenant, stranger] = await Promise.all([product.newTenant(), product.newTenant()]);
  const secret = { data: tenant.id, metadata: { id: tenant.id } };
  const [erased, kept, paid] = await tenant.publishMany(3, (n) => ({
    ...secret,
    ...(n === 2 && { type: "order.paid" }),
  }));
  await stranger.publish(secret);
  await product.admin.events.erasePayload({ id: erased.id });

  const client = await tenantClient(product, tenant);
  const pages = await pagesOf({ contains: tenant.id, limit: 1 }, client);
  expect(pages.map((page) => idsOf([page]))).toEqual([[paid.id], [kept.id]]);
  expect(pages.map(({ searched }) => searched)).toEqual([
    { events: 1, back_to: pages[0].data[0].created_at },
    { events: 2, back_to: null },
  ]);
  expect(idsOf(await pagesOf({ contains: tenant.id, type: "order.paid" }, client))).toEqual([paid.id]);
  expect(await client.events.list()).not.toHaveProperty("searched");
});

test("a request searches a bounded number of events, and the cursor misses none", async () => {
  const tenant = await product.newTenant();
  const endpoint = await tenant.endpoint(await startReceiver());
  await seedHistory(product, endpoint, { count: PAYLOAD_SEARCH.events + 120, status: "delivered" });
  const pages = await pagesOf({ tenant: tenant.id, contains: "120" });
  expect(Math.max(...pages.map(({ searched }) => searched.events))).toBeLessThanOrEqual(
    PAYLOAD_SEARCH.events,
  );
  expect(pages.reduce((sum, { searched }) => sum + searched.events, 0)).toBe(PAYLOAD_SEARCH.events + 120);
  // 120 to 5120 in steps of 1000, and 1200 to 1209.
  expect(idsOf(pages)).toHaveLength(16);
});

test("a request searches a bounded number of bytes, including metadata", async () => {
  const tenant = await product.newTenant();
  const [oldest] = await tenant.publishMany(5, (n) => ({ data: n === 0 ? "needle" : "" }));
  await product.sql(
    `UPDATE events SET metadata = '"' || repeat('x', $2) || '"'
     WHERE tenant_id = (SELECT id FROM tenants WHERE external_id = $1) AND size_bytes = 2`,
    [tenant.id, PAYLOAD_SEARCH.bytes / 2],
  );
  const pages = await pagesOf({ tenant: tenant.id, contains: "needle" });
  expect(pages.map(({ searched }) => searched.events)).toEqual([2, 2, 1]);
  expect(idsOf(pages)).toEqual([oldest.id]);
});

test.for(["", "%00", "x".repeat(PAYLOAD_SEARCH.maxTextLength + 1)])(
  "rejects text that cannot be searched: %#",
  async (text) => {
    const { status, json } = await product.request("GET", `/v1/events?contains=${text}`);
    expect([status, json.errors[0].field]).toEqual([422, "contains"]);
  },
);
