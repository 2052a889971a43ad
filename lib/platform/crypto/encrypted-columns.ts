import { KEY_ID_BYTES, type Vault } from "./vault";
import { sql, type Sql } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";

const PAGE = 200;

/**
 * Every column that holds what the vault sealed, with SQL for the owner that it is bound to.
 * The key check comes last: as long as it has the previous key, no process starts without that key.
 */
export const ENCRYPTED_COLUMNS = [
  { table: "endpoints", column: "secrets", owner: "id::text" },
  { table: "kept_replies", column: "reply", owner: "encode(id, 'hex')" },
  { table: "installation", column: "key_check", owner: "'installation'" },
];

type SealedColumn = (typeof ENCRYPTED_COLUMNS)[number];

/** Null where nothing is sealed, as in a deleted endpoint. */
const keyIdIn = ({ column }: SealedColumn) =>
  Prisma.raw(`nullif(encode(substring(${column} FOR ${KEY_ID_BYTES}), 'hex'), '')`);

/** How many values each master key has sealed, by the key's id. */
export async function countEncryptedByKey(db: Sql): Promise<Map<string, number>> {
  const all = ENCRYPTED_COLUMNS.map(
    (each) => sql`SELECT ${keyIdIn(each)} AS key FROM ${Prisma.raw(each.table)}`,
  );
  const rows = await db.query<{ key: string; count: number }>(sql`
    SELECT key, count(*)::int FROM (${Prisma.join(all, " UNION ALL ")}) sealed WHERE key IS NOT NULL GROUP BY key`);
  return new Map(rows.map(({ key, count }) => [key, count]));
}

/** Seals with the current key whatever the other one sealed, and gives how many values that were. It can be cut short. */
export async function reencryptAll(db: Sql, vault: Vault, previousKeyId: string): Promise<number> {
  let total = 0;
  for (const sealed of ENCRYPTED_COLUMNS) {
    for (let pass = Infinity; pass > 0; total += pass)
      pass = await resealOnce(db, vault, sealed, previousKeyId);
  }
  return total;
}

/** Locks no row while it works on it: one that has been edited meanwhile is left as the edit wrote it. */
async function resealOnce(db: Sql, vault: Vault, sealed: SealedColumn, previousKeyId: string) {
  const [table, column, owner] = [sealed.table, sealed.column, sealed.owner].map(Prisma.raw);
  let found = 0;
  for (let after = sql`true`; ;) {
    const rows = await db.query<{ id: unknown; owner: string; value: Uint8Array }>(sql`
      SELECT id, ${owner} AS owner, ${column} AS value FROM ${table}
      WHERE ${keyIdIn(sealed)} = ${previousKeyId} AND ${after} ORDER BY id LIMIT ${PAGE}::int`);
    if (rows.length === 0) return found;
    const resealed = rows.map(({ value, owner }) => vault.encrypt(vault.decrypt(value, owner), owner));
    await db.query(sql`
      UPDATE ${table} SET ${column} = r.resealed
      FROM unnest(${rows.map(({ value }) => value)}::bytea[], ${resealed}::bytea[]) AS r(was, resealed)
      WHERE id = ANY(${rows.map(({ id }) => id)}) AND ${column} = r.was`);
    found += rows.length;
    after = sql`id > ${rows.at(-1)!.id}`;
  }
}
