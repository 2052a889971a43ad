import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { redisProgram } from "@/cli/launcher/servers/programs";
import { redisCommand } from "@/cli/launcher/servers/redis";
import { dataOf, laneOf, upTo } from "@/tests/pipeline/support";
import { startProduct } from "@/tests/support";
import { freePorts, serverGroup } from "./servers";

const PASSWORD = "p@ss/word";
const SENTINEL_PASSWORD = "an0ther";
const LOGIN = `:${encodeURIComponent(PASSWORD)}@`;
const LONG_POLL = { timeout: 90_000, interval: 200 };

async function startNode({ folder, start }, port, lines, { password = PASSWORD, flags = [] } = {}) {
  const config = join(folder, `${port}.conf`);
  const common = ["bind 127.0.0.1", `port ${port}`, `requirepass ${password}`, `dir ${folder}`];
  writeServerFile(config, [...common, ...lines, ""].join("\n"));
  const call = (...command) =>
    redisCommand(`redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`, ...command);
  return {
    ...(await start(`redis-${port}`, [findOrInstall(redisProgram), config, ...flags], () => call("PING"))),
    port,
    call,
  };
}

const startDataNode = (group, port, lines) =>
  startNode(group, port, [
    'save ""',
    `dbfilename ${port}.rdb`,
    `masterauth ${PASSWORD}`,
    "repl-diskless-sync-delay 0",
    ...lines,
  ]);

const inSync = (replica) =>
  expect.poll(() => replica.call("INFO", "replication"), LONG_POLL).toContain("master_link_status:up");
const others = (nodes) => nodes.map(({ port }) => `node=127.0.0.1:${port}`).join("&");

async function startSentinels() {
  const group = await serverGroup(onTestFinished);
  const [masterPort, replicaPort, ...ports] = await freePorts(5);
  const master = await startDataNode(group, masterPort, []);
  const replica = await startDataNode(group, replicaPort, [`replicaof 127.0.0.1 ${masterPort}`]);
  await inSync(replica);
  const watch = [
    `sentinel monitor hooks 127.0.0.1 ${masterPort} 2`,
    `sentinel auth-pass hooks ${PASSWORD}`,
    "sentinel down-after-milliseconds hooks 2000",
    "sentinel failover-timeout hooks 4000",
  ];
  const sentinels = await Promise.all(
    ports.map((port) =>
      startNode(group, port, watch, { password: SENTINEL_PASSWORD, flags: ["--sentinel"] }),
    ),
  );
  for (const { call } of sentinels) {
    await expect.poll(() => call("INFO", "sentinel"), LONG_POLL).toContain("slaves=1,sentinels=3");
  }
  return {
    url: `redis+sentinel://${LOGIN}127.0.0.1:${ports[0]}/hooks?${others(sentinels.slice(1))}&sentinel_password=${SENTINEL_PASSWORD}`,
    pairFor: async () => [master, replica],
    nodes: [master, replica],
    alsoLost: [sentinels[0]],
  };
}

async function startCluster() {
  const group = await serverGroup(onTestFinished);
  const ports = await freePorts(8);
  const nodes = await Promise.all(
    ports
      .slice(0, 4)
      .map((port, n) =>
        startDataNode(group, port, [
          "cluster-enabled yes",
          `cluster-port ${ports[4 + n]}`,
          `cluster-config-file ${port}.nodes`,
          "cluster-node-timeout 2000",
          "cluster-replica-validity-factor 0",
        ]),
      ),
  );
  const [masters, replica] = [nodes.slice(0, 3), nodes[3]];
  const slotsEach = 5462;
  for (const [n, { call }] of masters.entries()) {
    await call("CLUSTER", "ADDSLOTSRANGE", n * slotsEach, Math.min((n + 1) * slotsEach, 16_384) - 1);
    await call("CLUSTER", "MEET", "127.0.0.1", replica.port, ports[7]);
  }
  for (const { call } of nodes) {
    await expect.poll(() => call("CLUSTER", "INFO"), LONG_POLL).toMatch(/cluster_state:ok.*known_nodes:4/s);
  }
  return {
    url: `redis+cluster://${LOGIN}127.0.0.1:${ports[0]}?${others(masters.slice(1))}`,
    async pairFor(key) {
      const master = masters[Math.floor((await replica.call("CLUSTER", "KEYSLOT", key)) / slotsEach)];
      await replica.call("CLUSTER", "REPLICATE", await master.call("CLUSTER", "MYID"));
      await inSync(replica);
      for (const { call } of masters)
        await expect.poll(() => call("CLUSTER", "NODES"), LONG_POLL).toContain("slave");
      return [master, replica];
    },
    nodes,
    alsoLost: [],
  };
}

/** Deliveries would also go on with no Redis at all, so this looks for each thing that only Redis does. */
async function expectInUse(product, prefix, master, nodes) {
  const { receiver } = await laneOf(product);
  const jobsAdded = async () => Number(await master.call("GET", `${prefix}:deliver:id`));
  const before = await jobsAdded();
  // A job wakes only a lane that no worker owns, so each try uses a new lane.
  const publishToNewLane = async () => {
    const fresh = await product.newTenant();
    await fresh.endpoint(receiver);
    await fresh.publish();
  };
  await expect.poll(() => publishToNewLane().then(jobsAdded), LONG_POLL).toBeGreaterThan(before);
  await expect.poll(() => master.call("LLEN", `${prefix}:deliver:wait`), LONG_POLL).toBe(0);

  await expect
    .poll(async () => {
      const limited = await product.newTenant({ limits: { manual_sends_per_minute: 1 } });
      const { id } = await limited.endpoint(receiver);
      const { key } = await product.admin.apiKeys.create({
        name: "Test",
        tenant: limited.id,
        scopes: ["manage"],
      });
      const [here, there] = product.hookhaul.webs.map(({ url }) => product.clientFor(key, url));
      await here.endpoints.test({ id });
      return there.endpoints.test({ id }).catch(({ status }) => status);
    }, LONG_POLL)
    .toBe(429);

  const [lease] = await product.sql("SELECT id FROM leases");
  const subscriptions = () => Promise.all(nodes.map(({ call }) => call("PUBSUB", "CHANNELS")));
  await expect
    .poll(async () => (await subscriptions()).flat(), LONG_POLL)
    .toContain(`${prefix}:to:${lease.id}`);
}

test.each([
  ["Sentinel", "kill", startSentinels],
  ["Sentinel", "freeze", startSentinels],
  ["Cluster", "kill", startCluster],
  ["Cluster", "freeze", startCluster],
])(
  "under %s, deliveries go on through a master's %s, and its replica takes over",
  async (_kind, fault, start) => {
    const redis = await start();
    const product = await startProduct({ webs: 2, env: { REDIS_URL: redis.url } });
    const [{ namespace }] = await product.sql("SELECT namespace FROM installation");
    const prefix = `{hookhaul-${namespace}}`;
    const [master, replica] = await redis.pairFor(prefix);
    await expectInUse(product, prefix, master, redis.nodes);
    const answer = ({ attempt }) => (attempt === 1 ? 500 : 200);
    const { tenant, receiver } = await laneOf(product, answer, {
      retry_policy: { schedule_ms: [100] },
      circuit_breaker: false,
    });

    for (const node of [master, ...redis.alsoLost]) await node[fault]();
    let published = 0;
    const publishAndAsk = () =>
      tenant.publish({ data: published++ }).then(() => replica.call("INFO", "replication"));
    await expect.poll(publishAndAsk, LONG_POLL).toContain("role:master");
    await tenant.settled();
    expect(dataOf(receiver.accepted).sort((a, b) => a - b)).toEqual(upTo(published));

    await expectInUse(
      product,
      prefix,
      replica,
      redis.nodes.filter((node) => node !== master),
    );
    expect(product.loggedErrors()).toEqual([]);
    for (const each of [...product.hookhaul.webs, ...product.hookhaul.workers]) {
      expect(await each.stop()).toMatchObject({ code: 0 });
    }
  },
);
