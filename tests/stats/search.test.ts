import { expect, test } from "vitest";
import { sql } from "@/lib/platform/database/database";
import { hasExactTags, hasTagInAnyCase } from "@/lib/features/events/sql/tags";
import { useProduct } from "@/tests/support";
import { tenantClient } from "@/tests/support/history";

// Without a worker, nothing is sent to the endpoints.
const product = useProduct({ workers: 0 });

const idsFor = async (q, client = product.admin) =>
  (await client.stats.search({ q })).data.map(({ id }) => id);

async function readOnlyAdmin() {
  return product.clientFor(
    (await product.admin.apiKeys.create({ name: "Support", tenant: null, scopes: ["read"] })).key,
  );
}

test("an endpoint is found by its URL as it was entered", async () => {
  const [tenant, support] = await Promise.all([product.newTenant(), readOnlyAdmin()]);
  const cases = {
    "https://ann:secret@login.test/in": ["ann:secret@login.test", "https://ann:********@login.test/in"],
    "https://slash.test/in": ["https://slash.test/in/", "HTTPS://Slash.test:443/in#top"],
    "https://end.test/in/?v=1": ["https://end.test/in?v=1"],
    "https://münchen.test/café": ["münchen.test", "café", "cafe\u0301", "caf%C3%A9"],
  };
  for (const [url, spellings] of Object.entries(cases)) {
    const { id } = await tenant.endpoint({ url }, { event_types: [] });
    for (const q of [url, ...spellings]) {
      expect(await idsFor(q), q).toEqual([id]);
      expect(await idsFor(q, support), q).toEqual([id]);
    }
  }
});

test("an exact match comes before any number of partial ones", async () => {
  const tenant = await product.newTenant();
  const add = (path) => tenant.endpoint({ url: `https://shop.test/${path}` }, { event_types: [] });
  const exact = await add("hook");
  const { id: eventId } = await tenant.publish({ idempotency_key: "Widgets" });
  const named = await product.newTenant({ name: "Gadgets" });
  for (let n = 0; n < 11; n++)
    await Promise.all([add(`hook${n}`), product.newTenant({ name: `A Gadgets Widgets ${n}` })]);

  for (const client of [product.admin, await readOnlyAdmin()]) {
    for (const q of ["https://shop.test/hook", "shop.test/hook/"])
      expect((await idsFor(q, client))[0]).toBe(exact.id);
  }
  expect((await idsFor("gadgets"))[0]).toBe(named.id);
  expect((await idsFor("Widgets"))[0]).toBe(eventId);
});

test("a user is found by email or id, by those who can manage users", async () => {
  const tenant = await product.newTenant();
  const { id } = await product.admin.users.invite({
    tenant: tenant.id,
    email: "ada@people.test",
    role: "owner",
  });
  for (const q of ["Ada@People.test", "ada@", id]) {
    expect((await product.admin.stats.search({ q })).data).toMatchObject([
      { type: "user", id, tenant: tenant.id, label: "ada@people.test" },
    ]);
    expect(await idsFor(q, await readOnlyAdmin())).toEqual([]);
  }
});

test("search ignores the case of a tag, and the tag filter does not", async () => {
  const tenant = await product.newTenant();
  const tags = ["INV_204", "École", `It's "A", {B} \\C`, "NULL"];
  const { id } = await tenant.publish({ tags });
  const listed = async (filter) => (await product.admin.events.list(filter)).data.map(({ id }) => id);
  for (const tag of tags) {
    for (const q of [tag, tag.toLowerCase(), tag.toUpperCase()]) {
      expect([await idsFor(q), await listed({ search: q })], q).toEqual([[id], [id]]);
    }
    expect([await listed({ tag }), await listed({ tag: tag.toLowerCase() })]).toEqual([[id], []]);
  }
});

test("tags are searched through their index", async () => {
  for (const condition of [hasTagInAnyCase("Rare"), hasExactTags(["Rare"])]) {
    const { text, values } = sql`EXPLAIN SELECT id FROM events WHERE ${condition}`;
    const plan = JSON.stringify(await product.sql(text, values));
    expect(plan).toMatch(/Index Cond: .*tsvector_to_array/);
  }
});

test("the audit log's filter values cover the whole log of one tenant, and hide the operator's keys", async () => {
  const [tenant, other] = await Promise.all([product.newTenant(), product.newTenant()]);
  const client = await tenantClient(product, tenant);
  const url = "https://oldest.test/in";
  const oldest = await client.endpoints.create({ url, event_types: [] });
  await client.endpoints.pause({ id: oldest.id });
  await other.endpoint({ url: "https://oldest.test/other" }, { event_types: [] });
  await product.sql(
    `INSERT INTO audit_entries (id, tenant_id, actor_type, actor_id, actor_name, action, target_id, detail)
     SELECT ('0fffffff-0000-7000-8000-' || lpad(n::text, 12, '0'))::uuid, id, 'user', 'usr_' || n, 'Staff ' || n,
       'delivery.replayed', 'dlv_' || n, '{}'
     FROM tenants, generate_series(1, 150) n WHERE external_id = $1`,
    [tenant.id],
  );
  const values = async (field, search) => (await client.auditLog.values({ field, search })).data;

  expect((await values("action")).map(({ value }) => value)).toContain("endpoint.paused");
  expect(await values("action", "Endpoint paused")).toMatchObject([{ value: "endpoint.paused" }]);
  expect(await values("target_id")).toHaveLength(100);
  expect(await values("target_id", "OLDEST")).toEqual([{ value: oldest.id, name: url }]);
  expect((await values("actor_id")).map(({ name }) => name)).toEqual(["Hookhaul", "Test"]);
  expect(await values("actor_id", "staff")).toEqual([]);
  expect((await product.admin.auditLog.values({ field: "actor_id", search: "staff 150" })).data).toEqual([
    { value: "usr_150", name: "Staff 150" },
  ]);
});
