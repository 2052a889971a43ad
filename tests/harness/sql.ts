import pg from "pg";

/** One statement on a connection of its own, so that it also works after the server has crashed. */
export async function runSql<Row = Record<string, unknown>>(
  connectionString: string,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = new pg.Client({ connectionString }).on("error", () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}
