import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "@/tests/harness";

const migration = (name) => readFileSync(`prisma/migrations/${name}/migration.sql`, "utf8");
const [KEY, ADMIN_KEY, OWNER, ADMIN] = ["a", "b", "c", "d"].map((digit) => digit.repeat(32));

test("an upgrade tells a tenant's audit entries from the operator's, and ties users' portal links to a session", async () => {
  const { sql, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  await sql(migration("20261231000000_initial"));
  await sql(`
    INSERT INTO tenants (id, external_id, name) VALUES (1, 'acme', 'Acme');
    INSERT INTO api_keys VALUES ('${KEY}', 1, 'k', '{read}', 'a', ''), ('${ADMIN_KEY}', NULL, 'k', '{read}', 'b', '');
    INSERT INTO users (id, tenant_id, email, role) VALUES ('${OWNER}', 1, 'o', 'owner'), ('${ADMIN}', NULL, 'a', 'admin');
    INSERT INTO sessions VALUES ('old', '${ADMIN}', now() + '1 day'), ('new', '${ADMIN}', now() + '2 days');
    INSERT INTO portal_links
    SELECT gen_random_uuid(), name::bytea, 1, 'member', name, made_by, now() + '1 hour' FROM (VALUES
      ('by a key', 'key_${ADMIN_KEY}'), ('signed in', 'usr_${ADMIN}'), ('signed out', 'usr_${OWNER}')
    ) links (name, made_by);
    INSERT INTO audit_entries SELECT gen_random_uuid(), 1, *, '{}' FROM (VALUES
      ('api_key', 'key_${KEY}', 'own key', 'api_key.deleted', 'key_revoked'),
      ('api_key', 'key_revoked', 'revoked key', 'tenant.updated', 'acme'),
      ('api_key', 'key_${ADMIN_KEY}', 'admin key', 'tenant.updated', 'acme'),
      ('api_key', 'Command line', 'Command line', 'tenant.updated', 'acme'),
      ('user', 'usr_${OWNER}', 'owner', 'portal_link.created', 'lnk_1'),
      ('user', 'usr_${ADMIN}', 'admin', 'portal_link.created', 'lnk_2'),
      ('portal_link', 'lnk_1', 'Portal link of owner', 'tenant.updated', 'acme'),
      ('portal_link', 'lnk_2', 'Portal link of admin', 'tenant.updated', 'acme'),
      ('portal_link', 'lnk_3', 'Portal link', 'tenant.updated', 'acme')
    ) entries`);

  await sql(migration("20270102050000_access"));

  const byTenant = await sql("SELECT actor_name FROM audit_entries WHERE by_tenant");
  expect(new Set(byTenant.map(({ actor_name }) => actor_name))).toEqual(
    new Set(["own key", "revoked key", "owner", "Portal link of owner", "Portal link"]),
  );
  expect(
    await sql("SELECT name, encode(session_hash, 'escape') AS session FROM portal_links ORDER BY name"),
  ).toEqual([
    { name: "by a key", session: null },
    { name: "signed in", session: "new" },
  ]);
});
