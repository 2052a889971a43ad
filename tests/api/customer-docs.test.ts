import { expect, test } from "vitest";
import { startProduct, useSharedProduct } from "@/tests/support";
import { newUser, tokenOf } from "@/tests/support/users";
import { ROUTES } from "./routes";

const product = useSharedProduct();

test("the docs need a sign-in, a link or a key that can read", async () => {
  const tenant = await product.newTenant();
  const link = await product.admin.tenants.createPortalLink({ id: tenant.id, role: "viewer" });
  const publisher = await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["publish"] });
  const statusWith = async (key) => (await product.request("GET", "/v1/docs.json", { key })).status;
  expect(await Promise.all([null, publisher.key, tokenOf(link)].map(statusWith))).toEqual([401, 403, 200]);
  expect((await (await newUser(product, "viewer", tenant)).call("GET", "/v1/docs.json")).status).toBe(200);
});

test("public docs have the operator's retry schedule, and no internal type even for an admin", async () => {
  const retry_policy = { max_attempts: 4, initial_delay_ms: 1000, max_delay_ms: 3000 };
  const env = { HOOKHAUL_PUBLIC_DOCS: "true", HOOKHAUL_ENDPOINT_DEFAULTS: JSON.stringify({ retry_policy }) };
  const { admin, request, hookhaul } = await startProduct({ workers: 0, env });
  await admin.eventTypes.putVersion({ name: "order.paid", version: "1", schema: { type: "object" } });
  await admin.eventTypes.put({ name: "risk.scored", internal: true });
  for (const key of [null, hookhaul.adminKey]) {
    expect((await request("GET", "/v1/docs.json", { key })).json).toMatchObject({
      event_types: [{ name: "order.paid", versions: [{ version: "1", schema: '{"type":"object"}' }] }],
      defaults: { retry_delays_ms: [1000, 2000, 3000] },
    });
  }
});

test("a tenant's OpenAPI document has exactly the routes that a tenant can call", async () => {
  const idsIn = ({ json }) =>
    Object.values(json.paths)
      .flatMap((methods) => Object.values(methods).map(({ operationId }) => operationId))
      .sort();
  const all = Object.keys(ROUTES).sort();
  const expected = all.filter((id) => !/admin|publish/.test(ROUTES[id][0]));
  const user = await newUser(product, "viewer", await product.newTenant());
  expect(idsIn(await product.request("GET", "/v1/openapi.json?audience=tenant", { key: null }))).toEqual(
    expected,
  );
  expect(idsIn(await user.call("GET", "/v1/openapi.json"))).toEqual(expected);
  expect(idsIn(await product.request("GET", "/v1/openapi.json", { key: null }))).toEqual(all);
  expect((await product.request("GET", "/v1/openapi.json?audience=x")).status).toBe(422);
});
