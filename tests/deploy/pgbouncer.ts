import { join } from "node:path";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { runSql } from "@/tests/harness/sql";
import { program } from "@/tests/harness/programs";
import { freePorts, serverGroup } from "./servers";

/** Runs a PgBouncer before that server until the hook `atEnd`. Gives a function from a database's name to its pooled URL. */
export async function startPgBouncer(postgresUrl, atEnd) {
  const postgres = new URL(postgresUrl);
  const [[port], { folder, start }] = await Promise.all([freePorts(1), serverGroup(atEnd)]);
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
  await start("PgBouncer", [program("pgbouncer"), join(folder, "pgbouncer.ini")], () =>
    runSql(pooled(postgres.pathname), "SELECT"),
  );
  return pooled;
}
