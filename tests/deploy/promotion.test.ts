import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { AS_SERVER, makeServerFolder } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { startPostgres } from "@/cli/launcher/servers/postgres";
import { postgresProgram } from "@/cli/launcher/servers/programs";
import { sharedServers } from "@/tests/harness";
import { createTemplate } from "@/tests/harness/databases";
import { runSql } from "@/tests/harness/sql";
import { startProduct, startReceiver } from "@/tests/support";
import { freePorts, serverGroup } from "./servers";

const PUBLISHERS = 8;
const EVENTS_EACH_SIDE = 300;

/** An address that leads to `port`, which may change, as a virtual IP does. Once `cut`, it swallows all bytes. */
async function movingAddress(url) {
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: "127.0.0.1", port: address.port, noDelay: true });
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      from.on("data", (bytes) => address.cut || to.write(bytes));
      from.on("error", () => {}).on("close", () => to.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = {
    port: Number(new URL(url).port),
    cut: false,
    url: Object.assign(new URL(url), { port: server.address().port }).href,
  };
  return address;
}

async function startPair() {
  const group = await serverGroup(onTestFinished);
  const [program, ports] = [findOrInstall(postgresProgram()), await freePorts(2)];
  const [first, second] = ["primary", "replica"].map((name, n) => {
    const folder = join(group.folder, name);
    makeServerFolder(folder);
    return { program, folder, port: ports[n], password: "only-for-tests" };
  });
  const primary = group.keep(await startPostgres(first, { fsync: "off" }));
  await createTemplate(primary.url);
  const link = await movingAddress(primary.url);
  const copy = [
    `--dbname=${link.url}`,
    `--pgdata=${second.folder}/postgres/data`,
    "--write-recovery-conf",
    "--checkpoint=fast",
    "--no-sync",
  ];
  await promisify(execFile)(join(dirname(program), "pg_basebackup"), copy, AS_SERVER);
  const replica = group.keep(await startPostgres(second, { fsync: "off" }));

  await runSql(primary.url, "ALTER SYSTEM SET synchronous_standby_names = '*'");
  await runSql(primary.url, "SELECT pg_reload_conf()");
  await expect
    .poll(() => runSql(primary.url, "SELECT sync_state FROM pg_stat_replication"))
    .toEqual([{ sync_state: "sync" }]);
  return { primary, replica, link, replicaPort: second.port };
}

test("when a synchronous replica is promoted under load, every accepted event is delivered, in order", async () => {
  const { primary, replica, link, replicaPort } = await startPair();
  const address = await movingAddress(primary.url);
  const product = await startProduct({
    servers: { ...sharedServers(), postgresUrl: address.url },
    workers: 2,
  });
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver);

  const accepted = new Map();
  const errorStatuses = new Set();
  let wanted = Infinity;
  onTestFinished(() => void (wanted = 0));
  const publishers = Array.from({ length: PUBLISHERS }, async (_, publisher) => {
    // A rejected publish may have been stored, so a publisher stops only after one that was accepted.
    let rejected = false;
    for (let n = 0; wanted > 0 && (rejected || accepted.size < wanted);) {
      const key = `${publisher}-${n}`;
      try {
        const { id } = await tenant.publish({
          data: n,
          idempotency_key: key,
          ordering_key: String(publisher),
        });
        accepted.set(key, id);
        n++;
        rejected = false;
      } catch (error) {
        rejected = true;
        errorStatuses.add(error.status);
      }
      await sleep(10);
    }
  });
  const longPoll = { timeout: 120_000 };
  await expect.poll(() => accepted.size, longPoll).toBeGreaterThan(EVENTS_EACH_SIDE);

  // The replica misses the primary's last second, so a response that did not wait for it would be a loss.
  link.cut = true;
  await sleep(1000);
  await primary.kill();
  await expect.poll(() => errorStatuses.size).toBeGreaterThan(0);
  address.port = replicaPort;
  await sleep(1000);
  await runSql(replica.url, "SELECT pg_promote()");
  wanted = accepted.size + EVENTS_EACH_SIDE;
  await Promise.all(publishers);
  await expect.poll(() => product.sql("SELECT FROM pending_deliveries"), longPoll).toEqual([]);

  const ids = [...accepted.values()].sort();
  const stored = await tenant.deliveries();
  expect(stored.map(({ event_id }) => event_id).sort()).toEqual(ids);
  expect(new Set(stored.map(({ status }) => status))).toEqual(new Set(["delivered"]));
  const firstArrivals = [...new Map(receiver.requests.map(({ id, json }) => [id, json])).values()];
  expect(firstArrivals.map(({ id }) => id).sort()).toEqual(ids);
  for (let publisher = 0; publisher < PUBLISHERS; publisher++) {
    const numbers = firstArrivals
      .filter((event) => event.ordering_key === String(publisher))
      .map(({ data }) => data);
    expect(numbers).toEqual(numbers.map((_, n) => n));
  }
  expect(errorStatuses).toEqual(new Set([503]));
  expect(product.hookhaul.workers).toHaveLength(2);
});
