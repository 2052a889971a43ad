import { afterAll, expect } from "vitest";
import { SHARED_SERVERS_VARIABLE, sharedServers } from "@/tests/harness/databases";
import { runSql } from "@/tests/harness/sql";
import { startPgBouncer } from "./pgbouncer";

// Runs before each test file of its project, and puts a PgBouncer in the place of the shared Postgres.

const servers = sharedServers();
const pooled = await startPgBouncer(servers.postgresUrl, afterAll);
const postgresUrl = pooled(new URL(servers.postgresUrl).pathname);
process.env[SHARED_SERVERS_VARIABLE] = JSON.stringify({ ...servers, postgresUrl });

afterAll(async () => {
  const stats = await runSql(pooled("pgbouncer"), "SHOW STATS");
  expect(
    stats.filter(({ database, total_xact_count }) => /^test_/.test(database) && total_xact_count > 0),
  ).not.toEqual([]);
});
