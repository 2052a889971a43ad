import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as engine from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";

const GLUE = createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm/schema_engine_bg");
const { instance } = await WebAssembly.instantiate(await readFile(GLUE.replace(/js$/, "wasm")), {
  "./schema_engine_bg.js": engine,
});
engine.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

/** The catalog's "char" and name[], which Prisma's adapter does not know, read well as text and text[]. */
const READ_AS = { 18: 25, 1003: 1009 };

class CatalogClient extends pg.Client {
  constructor(config) {
    super(config);
    this.connection.on("rowDescription", ({ fields }) => {
      for (const field of fields) field.dataTypeID = READ_AS[field.dataTypeID] ?? field.dataTypeID;
    });
  }
}

/** The SQL statements that would turn the database into what the Prisma schema describes. */
export async function schemaDiff(connectionString, schema) {
  const pool = new pg.Pool({ connectionString, Client: CatalogClient });
  try {
    const files = [{ path: "schema.prisma", content: schema }];
    const differ = await engine.SchemaEngine.new(
      { datamodels: [["schema.prisma", schema]] },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPg(pool)),
    );
    const { stdout } = await differ.diff({
      from: { tag: "schemaDatasource", files, configDir: "." },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: null,
      filters: { externalTables: [], externalEnums: [] },
    });
    return stdout
      .replace(/^--.*$/gm, "")
      .replace(/\s+/g, " ")
      .trim();
  } finally {
    await pool.end();
  }
}
