import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { writeServerFile } from "@/cli/servers/account";
import { SHARED_SERVERS_VARIABLE, sharedServers } from "@/tests/harness/databases";
import { runSql } from "@/tests/harness/sql";
import { program } from "./programs";
import { freePorts, serverYard } from "./servers";

// Runs before each test file of its project, and puts a PgBouncer in the place of the shared Postgres.

const servers = sharedServers();
const postgres = new URL(servers.postgresUrl);
const [[port], { folder, start }] = await Promise.all([freePorts(1), serverYard(afterAll)]);
const pooled = (pathname) => Object.assign(new URL(postgres), { port, pathname }).href;

writeServerFile(join(folder, "users"), `"${postgres.username}" "${postgres.password}"\n`);
writeServerFile(
  join(folder, "pgbouncer.ini"),
  `[databases]
* = host=${postgres.hostname} port=${postgres.port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${join(folder, "users")}
stats_users = ${postgres.username}
pool_mode = transaction
max_client_conn = 500
default_pool_size = 10
; Wipes the session after every transaction, so that whatever relies on one fails every time and not now and then.
server_reset_query_always = 1
`,
);
const postgresUrl = pooled(postgres.pathname);
await start("PgBouncer", [program("pgbouncer"), join(folder, "pgbouncer.ini")], () =>
  runSql(postgresUrl, "SELECT"),
);
process.env[SHARED_SERVERS_VARIABLE] = JSON.stringify({ ...servers, postgresUrl });

afterAll(async () => {
  const stats = await runSql(pooled("pgbouncer"), "SHOW STATS");
  expect(
    stats.filter(({ database, total_xact_count }) => /^test_/.test(database) && total_xact_count > 0),
  ).not.toEqual([]);
});
