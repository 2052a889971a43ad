import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { startPostgres } from "@/cli/launcher/servers/postgres";
import { postgresProgram } from "@/cli/launcher/servers/programs";
import { createTableSql } from "@/lib/features/sources/outbox/table";
import { connect } from "@/lib/platform/database/connection";
import { terminalFor } from "@/tests/cli/support";
import { sharedServers } from "@/tests/harness/databases";
import { runSql } from "@/tests/harness/sql";
import { issue } from "@/tests/http-client/certificates";
import { startProduct, startReceiver } from "@/tests/support";
import { serverGroup } from "./servers";

const { folder, keep } = await serverGroup(afterAll);
function file(name, text) {
  writeServerFile(join(folder, name), text);
  return join(folder, name);
}

const authority = await issue();
const [leaf, client] = await Promise.all(
  ["localhost", "client"].map((name) => issue({ issuer: authority, names: [name] })),
);
const [CA, OTHER_CA] = [file("ca.pem", authority.cert), file("other.pem", (await issue()).cert)];
const CLIENT = `sslcert=${file("client.pem", client.cert)}&sslkey=${file("client.key", client.key)}`;
const port = await findFreePort();
const postgres = keep(
  await startPostgres(
    { program: findOrInstall(postgresProgram()), folder, port, password: "secret" },
    {
      fsync: "off",
      ssl: "on",
      ssl_cert_file: file("server.pem", leaf.cert),
      ssl_key_file: file("server.key", leaf.key),
      ssl_ca_file: CA,
      hba_file: file(
        "hba.conf",
        `host postgres,hookhaul all 127.0.0.1/32 scram-sha-256
         hostssl tls_only all 127.0.0.1/32 scram-sha-256
         hostnossl plain_only all 127.0.0.1/32 scram-sha-256
         hostssl mutual all 127.0.0.1/32 scram-sha-256 clientcert=verify-ca`,
      ),
    },
  ),
);
for (const name of ["tls_only", "plain_only", "mutual"])
  await runSql(postgres.url, `CREATE DATABASE ${name}`);

const at = (host, path) => `postgres://hookhaul:secret@${host}:${port}/${path}`;
const withoutTls = (query) => sharedServers().postgresUrl.replace("sslmode=disable", query);

afterEach(() => vi.unstubAllEnvs());

async function connectionResult(url) {
  try {
    const connection = await connect(url);
    const { rows } = await connection.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
    await connection.end();
    return rows[0].ssl ? "encrypted" : "plain";
  } catch (error) {
    expect(error.name).toBe("StartupError");
    return error.message;
  }
}

test.each([
  ["127.0.0.1", "hookhaul", /^encrypted/],
  ["127.0.0.1", "plain_only", /^plain/],
  ["127.0.0.1", "hookhaul?sslmode=allow", /^plain/],
  ["127.0.0.1", "tls_only?sslmode=allow", /^encrypted/],
  ["127.0.0.1", "tls_only?sslmode=disable", /Set sslmode=require/],
  ["127.0.0.1", "hookhaul?sslmode=require&channel_binding=require", /^encrypted/],
  ["127.0.0.1", "hookhaul?sslmode=no-verify", /^encrypted/],
  ["127.0.0.1", "plain_only?sslmode=require", /pg_hba/],
  ["127.0.0.1", "hookhaul?sslmode=require&sslrootcert=CA", /^encrypted/],
  ["127.0.0.1", "hookhaul?sslmode=require&sslrootcert=OTHER", /unknown authority/],
  ["127.0.0.1", "hookhaul?sslmode=verify-ca&sslrootcert=CA", /^encrypted/],
  ["127.0.0.1", "hookhaul?sslmode=verify-ca", /Add sslrootcert/],
  ["127.0.0.1", "hookhaul?sslmode=verify-full&sslrootcert=CA", /for another host/],
  ["localhost", "hookhaul?sslmode=verify-full&sslrootcert=CA", /^encrypted/],
  ["localhost", "hookhaul?sslmode=verify-full", /unknown authority. Add sslrootcert/],
  ["localhost", "hookhaul?ssl=true", /unknown authority/],
  ["localhost", "hookhaul?sslrootcert=system", /unknown authority/],
  ["localhost", "hookhaul?sslmode=require&sslrootcert=system", /Use sslmode=verify-full/],
  ["localhost", "hookhaul?sslrootcert=/no/such.pem", /\/no\/such.pem cannot be read.*sslrootcert/],
  ["localhost", "hookhaul?sslmode=required", /Use one of disable/],
  ["localhost", "mutual?sslmode=require", /Add sslcert/],
  ["localhost", "mutual?sslmode=require&CLIENT", /^encrypted/],
])("%s/%s: %s", async (host, path, outcome) => {
  const given = path.replace(/CA|OTHER|CLIENT/, (name) => ({ CA, OTHER: OTHER_CA, CLIENT })[name]);
  expect(await connectionResult(at(host, given))).toMatch(outcome);
});

test("sslrootcert=system trusts the system's store, and checks the host name", async () => {
  vi.stubEnv("SSL_CERT_FILE", CA);
  expect(await connectionResult(at("localhost", "hookhaul?sslrootcert=system"))).toBe("encrypted");
  expect(await connectionResult(at("127.0.0.1", "hookhaul?sslrootcert=system"))).toMatch("for another host");
});

test("a server without TLS is used only where sslmode allows that", async () => {
  expect(await connectionResult(withoutTls(""))).toBe("plain");
  expect(await connectionResult(withoutTls("sslmode=require"))).toMatch("Turn on TLS at the server");
  vi.stubEnv("PGSSLMODE", "require");
  expect(await connectionResult(withoutTls(""))).toMatch("Turn on TLS at the server");
});

test.each(["tls_only?sslmode=require", "plain_only"])("Hookhaul runs on %s with no warning", async (path) => {
  const product = await startProduct({ env: { DATABASE_URL: at("127.0.0.1", path) } });
  const tenant = await product.newTenant();
  await tenant.endpoint(await startReceiver());
  await tenant.publish();
  expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
  expect((await terminalFor(product).run("doctor")).stdout).toMatch(/^ok +Schema/m);
  expect(product.hookhaul.logs()).not.toMatch(/warning|"level":"(warn|error)"/i);
});

test("an outbox source follows sslmode, with its certificates as PEM", async () => {
  const product = await startProduct({ workers: 0 });
  for (const path of ["plain_only", "tls_only", `mutual?${CLIENT}`]) {
    const connection = await connect(at("127.0.0.1", path));
    await connection.query(createTableSql()).finally(() => connection.end());
  }
  const ssl_ca = authority.cert;
  const save = (host, path, pems) =>
    product.admin.sources.put({ name: "tls", kind: "postgres", url: at(host, path), ...pems }).then(
      ({ ssl_key }) => `saved ${ssl_key}`,
      ({ message }) => message,
    );
  for (const [expected, ...source] of [
    [/^saved/, "127.0.0.1", "plain_only"],
    [/^saved/, "127.0.0.1", "tls_only"],
    [/^saved/, "localhost", "tls_only?sslmode=verify-full", { ssl_ca }],
    [/^saved/, "127.0.0.1", "tls_only?sslmode=verify-ca", { ssl_ca }],
    [/^saved \*+$/, "127.0.0.1", "mutual?sslmode=require", { ssl_cert: client.cert, ssl_key: client.key }],
    [/Use the host name/, "127.0.0.1", "tls_only?sslmode=verify-full", { ssl_ca }],
    [/in ssl_ca/, "localhost", "tls_only?sslmode=verify-full"],
    [/client certificate/, "127.0.0.1", "mutual?sslmode=require"],
  ]) {
    expect(await save(...source), source[1]).toMatch(expected);
  }
});
