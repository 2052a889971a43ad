import { KEY_ID_BYTES, type Vault } from "./vault";
import { sql, type Sql } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";

const BATCH_SIZE = 200;

/**
 * Every column that holds values encrypted by the vault, with SQL for the owner that it is bound to.
 * The key check comes last: as long as it has the previous key, no process starts without that key.
 */
export const ENCRYPTED_COLUMNS = [
  { table: "endpoints", column: "secrets", owner: "id::text" },
  { table: "kept_replies", column: "reply", owner: "encode(id, 'hex')" },
  { table: "sources", column: "settings", owner: "'source ' || name" },
  { table: "installation", column: "key_check", owner: "'installation'" },
];

type EncryptedColumn = (typeof ENCRYPTED_COLUMNS)[number];

/** Null where nothing is encrypted, as in a deleted endpoint. */
const keyIdIn = ({ column }: EncryptedColumn) =>
  Prisma.raw(`nullif(encode(substring(${column} FOR ${KEY_ID_BYTES}), 'hex'), '')`);

/** How many values each master key has encrypted, by the key's id. A database that awaits a migration may lack a table. */
export async function countEncryptedByKey(db: Sql): Promise<Map<string, number>> {
  const existing = await db.query<{ name: string }>(sql`
    SELECT name FROM unnest(${ENCRYPTED_COLUMNS.map(({ table }) => table)}::text[]) AS name
    WHERE to_regclass(name) IS NOT NULL`);
  const all = ENCRYPTED_COLUMNS.filter(({ table }) => existing.some(({ name }) => name === table)).map(
    (each) => sql`SELECT ${keyIdIn(each)} AS key FROM ${Prisma.raw(each.table)}`,
  );
  const rows = await db.query<{ key: string; count: number }>(sql`
    SELECT key, count(*)::int FROM (${Prisma.join(all, " UNION ALL ")}) encrypted WHERE key IS NOT NULL GROUP BY key`);
  return new Map(rows.map(({ key, count }) => [key, count]));
}

/** Re-encrypts the previous key's values with the current key, and returns their count. Safe to interrupt. */
export async function reencryptAll(db: Sql, vault: Vault, previousKeyId: string): Promise<number> {
  let total = 0;
  for (const encrypted of ENCRYPTED_COLUMNS) {
    for (let pass = Infinity; pass > 0; total += pass)
      pass = await reencryptPass(db, vault, encrypted, previousKeyId);
  }
  return total;
}

/** Holds no row lock while encrypting. A row that was updated in the meantime keeps that update. */
async function reencryptPass(db: Sql, vault: Vault, encrypted: EncryptedColumn, previousKeyId: string) {
  const [table, column, owner] = [encrypted.table, encrypted.column, encrypted.owner].map(Prisma.raw);
  let found = 0;
  for (let after = sql`true`; ;) {
    const rows = await db.query<{ id: unknown; owner: string; value: Uint8Array }>(sql`
      SELECT id, ${owner} AS owner, ${column} AS value FROM ${table}
      WHERE ${keyIdIn(encrypted)} = ${previousKeyId} AND ${after} ORDER BY id LIMIT ${BATCH_SIZE}::int`);
    if (rows.length === 0) return found;
    const reencrypted = rows.map(({ value, owner }) => vault.encrypt(vault.decrypt(value, owner), owner));
    await db.query(sql`
      UPDATE ${table} SET ${column} = r.new_value
      FROM unnest(${rows.map(({ value }) => value)}::bytea[], ${reencrypted}::bytea[]) AS r(old_value, new_value)
      WHERE id = ANY(${rows.map(({ id }) => id)}) AND ${column} = r.old_value`);
    found += rows.length;
    after = sql`id > ${rows.at(-1)!.id}`;
  }
}
