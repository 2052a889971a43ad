import { operatorActor } from "@/lib/features/auth/actor";
import { audit } from "@/lib/features/audit/write";
import { sql, type Database, type Sql, type Statement } from "@/lib/platform/database/database";

/** Only a hash of a deleted tenant's id is kept, since the id may be personal data. */
const hashOf = (id: Statement) => sql`sha256(convert_to(${id}, 'UTF8'))`;

/** Call in the transaction that deletes the tenant, so that a new tenant with its id inherits nothing. */
export async function eraseTenantFromSources(transaction: Sql, id: string): Promise<void> {
  await transaction.query(sql`
    WITH erased AS (DELETE FROM rejected_messages WHERE tenant = ${id}::text)
    INSERT INTO deleted_tenants VALUES (${hashOf(sql`${id}::text`)}) ON CONFLICT DO NOTHING`);
}

/** Returns those of `ids` that name no tenant, after creating the tenants that the source may create. */
export async function findMissingTenants(
  db: Database,
  source: { name: string; createTenants: boolean },
  ids: string[],
): Promise<Map<string, { wasDeleted: boolean }>> {
  const missing = await db.query<{ id: string; wasDeleted: boolean }>(sql`
    SELECT id, EXISTS (SELECT FROM deleted_tenants WHERE id_hash = ${hashOf(sql`id`)}) AS "wasDeleted"
    FROM unnest(${[...new Set(ids)]}::text[]) AS wanted(id)
    WHERE NOT EXISTS (SELECT FROM tenants WHERE external_id = wanted.id)`);
  const toCreate = missing
    .filter(({ wasDeleted }) => source.createTenants && !wasDeleted)
    .map(({ id }) => id);
  if (toCreate.length > 0) await createTenants(db, source.name, toCreate);
  return new Map(missing.filter(({ id }) => !toCreate.includes(id)).map((row) => [row.id, row]));
}

async function createTenants(db: Database, sourceName: string, ids: string[]): Promise<void> {
  const actor = operatorActor(`source ${sourceName}`);
  await db.transaction(async (transaction) => {
    const created = await transaction.prisma.tenant.createManyAndReturn({
      // Sorted, so that two workers cannot deadlock.
      data: ids.toSorted().map((id) => ({ externalId: id, name: id })),
      skipDuplicates: true,
    });
    for (const { id, name } of created) {
      await audit(transaction, actor, {
        action: "tenant.created",
        tenantId: id,
        targetId: name,
        detail: { name },
      });
    }
  });
}
