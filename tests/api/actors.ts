import pg from "pg";
import { vi } from "vitest";
import { newUser, tokenOf } from "@/tests/support/users";
import { newKey } from "./helpers";

const LIMITS = {
  endpoints: 10_000,
  requests_per_second: 100_000,
  manual_sends_per_minute: 10_000,
  running_replays: 1000,
};
const TENANT_SCOPES = ["read", "manage", "publish"];
const ROLE_SCOPES = {
  viewer: ["read"],
  member: ["read", "manage"],
  owner: ["read", "manage"],
  support: ["read"],
  admin: [...TENANT_SCOPES, "metrics"],
};

/** Two tenants, every kind of actor, and a fingerprint of the database that changes with any row. Call `close` when done. */
export async function createActors(product) {
  const [owner, stranger] = [
    await product.newTenant({ limits: LIMITS }),
    await product.newTenant({ limits: LIMITS }),
  ];
  const actor = async (kind, tenant, scopes) => ({ ...(await newKey(product, tenant, scopes)), kind });
  const user = async (kind, role, tenant) => {
    const { id, headers, call } = await newUser(product, role, tenant);
    return { kind, type: "user", role, scopes: ROLE_SCOPES[role], id, key: null, headers: headers(), call };
  };
  const link = (kind, role, made) => ({
    kind,
    type: "link",
    role,
    scopes: ROLE_SCOPES[role],
    key: tokenOf(made),
  });
  const linkTo = async (kind, { id }, role, expires_in_s) =>
    link(kind, role, await product.admin.tenants.createPortalLink({ id, role, expires_in_s }));
  const expired = await linkTo("expired", owner, "member", 1);
  const [support, removed] = [await user("admin", "support"), await user("removed", "member", owner)];
  await product.admin.users.delete({ id: removed.id });
  const pulled = await (await product.newTenant({ limits: LIMITS })).endpoint({}, { kind: "pull" });
  const pullKey = await product.admin.apiKeys.create({
    name: "test",
    scopes: ["pull"],
    endpoint_id: pulled.id,
  });
  const actors = await Promise.all([
    ...TENANT_SCOPES.map((scope) => actor("owner", owner.id, [scope])),
    ...[...TENANT_SCOPES, "metrics"].map((scope) => actor("admin", null, [scope])),
    actor("stranger", stranger.id, TENANT_SCOPES),
    actor("revoked", owner.id, TENANT_SCOPES),
    { kind: "anonymous", key: null, scopes: [] },
    actor("owner", owner.id, ["read", "manage"]),
    ...["viewer", "member", "owner"].map((role) => user("owner", role, owner)),
    user("stranger", "owner", stranger),
    user("admin", "admin"),
    support,
    removed,
    ...["viewer", "member"].map((role) => linkTo("owner", owner, role)),
    linkTo("stranger", stranger, "member"),
    link("owner", "support", (await support.call("POST", `/v1/tenants/${owner.id}/portal-links`)).json),
    expired,
    { ...pullKey, kind: "stranger" },
  ]);
  await vi.waitUntil(async () => (await product.request("GET", "/v1/me", expired)).status === 401, 30_000);
  await product.admin.apiKeys.delete({ id: actors.find(({ kind }) => kind === "revoked").id });

  const tables = await product.sql(
    "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition AND relname <> 'processes'",
  );
  const fingerprintSql = tables
    .map(({ relname }) => `SELECT '${relname}' AS name, sum(hashtext(t::text)) FROM ${relname} t`)
    .join(" UNION ALL ")
    .concat(" ORDER BY 1");
  // One connection and one plan, since planning over every partition costs more than the query.
  const client = new pg.Client(product.hookhaul.databaseUrl).on("error", () => {});
  await client.connect();
  const fingerprint = async () => (await client.query({ name: "fingerprint", text: fingerprintSql })).rows;
  return { owner, stranger, actors, fingerprint, close: () => client.end() };
}
