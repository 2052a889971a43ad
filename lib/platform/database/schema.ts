import pg from "pg";
import { StartupError } from "@/lib/platform/process/startup-error";
import type { DatabaseConnection } from "./connection";
import { INSUFFICIENT_PRIVILEGE } from "./errors";

interface Schemas {
  role: string;
  database: string;
  current: string | null;
  /** Whether the schema that DATABASE_URL names exists. */
  exists: boolean;
  /** Those that hold Hookhaul's tables. */
  installed: { name: string; isOwned: boolean }[];
}

/** `_prisma_migrations` would not identify an installation, since an application may have one too. */
const READ_SCHEMAS = `
  SELECT current_user AS role, current_database() AS database, current_schema() AS current,
    EXISTS (SELECT FROM pg_namespace WHERE nspname = $1) AS exists,
    to_json(ARRAY(
      SELECT json_build_object('name', nspname, 'isOwned', bool_and(pg_get_userbyid(relowner) = current_user))
      FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relname IN ('installation', 'pending_deliveries') GROUP BY nspname HAVING count(*) = 2 ORDER BY nspname
    )) AS installed`;

const readSchemas = async (connection: DatabaseConnection) =>
  (await connection.query<Schemas>(READ_SCHEMAS, [connection.schema])).rows[0]!;

/** Throws unless the connection is in the right schema. Only reads. */
export async function inspectSchema(
  connection: DatabaseConnection,
): Promise<"installed" | "empty" | "missing"> {
  const { role, database, current, exists, installed } = await readSchemas(connection);
  const wanted = connection.schema ?? current;
  const isInstalled = installed.some(({ name }) => name === wanted);

  // A schema that is named on purpose may be a second installation. A schema chosen by the search path is a mistake.
  const other = installed.find(({ name, isOwned }) => name === "public" || (isOwned && !connection.schema));
  if (!isInstalled && other) {
    throw new StartupError(
      `Hookhaul's tables are in the schema "${other.name}", so Hookhaul will not start on the empty schema "${wanted}". ` +
        `To keep your data, set schema=${encodeURIComponent(other.name)} in DATABASE_URL. To move it, see "Schema" in docs/databases.md.`,
    );
  }
  if (connection.schema && !exists) return "missing";
  if (wanted === null) {
    throw new StartupError(
      `The role "${role}" has no schema to keep tables in. Add ?schema=<a schema that it owns> to DATABASE_URL.`,
    );
  }
  if (current !== wanted) {
    const [roleName, databaseName, schemaName] = [role, database, wanted].map(pg.escapeIdentifier);
    const { rowCount } = await connection.query("SELECT WHERE has_schema_privilege($1, 'USAGE')", [wanted]);
    throw new StartupError(
      rowCount
        ? `DATABASE_URL names the schema "${wanted}", but behind this connection pooler current_schema() is "${current}". ` +
            `Run \`ALTER ROLE ${roleName} IN DATABASE ${databaseName} SET search_path = ${schemaName}\`, and restart the pooler.`
        : `The role "${role}" may not use the schema "${wanted}". Run \`GRANT USAGE, CREATE ON SCHEMA ${schemaName} TO ${roleName}\`.`,
    );
  }
  return isInstalled ? "installed" : "empty";
}

/** As `inspectSchema`, but creates the schema that DATABASE_URL names if it is missing. */
export async function ensureSchema(connection: DatabaseConnection): Promise<void> {
  if ((await inspectSchema(connection)) !== "missing") return;
  const create = `CREATE SCHEMA ${pg.escapeIdentifier(connection.schema!)}`;
  const failure = await connection.query(create).then(
    () => undefined,
    (error: pg.DatabaseError) => error,
  );
  // Another process may have created it meanwhile.
  if ((await inspectSchema(connection)) !== "missing") return;
  if (failure?.code !== INSUFFICIENT_PRIVILEGE) throw failure;
  throw new StartupError(
    `The schema "${connection.schema}" does not exist, and this role may not create it. ` +
      `Run \`${create} AUTHORIZATION ${pg.escapeIdentifier(connection.user!)}\`.`,
  );
}
