import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { redisProgram } from "@/cli/launcher/servers/programs";
import { redisCommand } from "@/cli/launcher/servers/redis";
import { terminalFor } from "@/tests/cli/support";
import { laneOf } from "@/tests/pipeline/support";
import { issue } from "@/tests/http-client/certificates";
import { startProduct } from "@/tests/support";
import { freePorts, serverGroup } from "./servers";

async function startRedis(lines = [], flags = []) {
  const [{ folder, start }, [port]] = await Promise.all([serverGroup(onTestFinished), freePorts(1)]);
  const config = join(folder, "redis.conf");
  writeServerFile(config, ["bind 127.0.0.1", `port ${port}`, `dir ${folder}`, ...lines, ""].join("\n"));
  const call = (...command) => redisCommand(`redis://127.0.0.1:${port}`, ...command);
  await start("redis", [findOrInstall(redisProgram), config, ...flags], () => call("PING"));
  return { port, call, folder };
}

/** A provider's address, which passes each new connection to the port that `target` gives. */
async function startGateway(target, tls, needsSni = Boolean(tls)) {
  function forward(socket) {
    if (needsSni && socket.servername !== "localhost") return socket.destroy();
    const redis = connect(target(), "127.0.0.1");
    socket.pipe(redis).pipe(socket);
    for (const end of [socket, redis]) end.on("error", () => [socket, redis].map((each) => each.destroy()));
  }
  const server = tls ? createTlsServer(tls, forward) : createServer(forward);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Deliveries would also go on without Redis, so this waits for a job to be added and finished there. */
async function expectJobsOn(redis, product) {
  const [{ namespace }] = await product.sql("SELECT namespace FROM installation");
  const events = () => redis.call("XREVRANGE", `{hookhaul-${namespace}}:deliver:events`, "+", "-");
  const publishToNewLane = async () => (await laneOf(product)).tenant.publish();
  await expect
    .poll(async () => String(await publishToNewLane().then(events)), { interval: 300 })
    .toContain("completed");
}

const OVER_TLS = {
  async server(port) {
    return { url: `rediss://localhost:${port}`, redis: await startRedis() };
  },
  async sentinel(port, tls) {
    const lines = ["resolve-hostnames yes", "announce-hostnames yes", `monitor hooks localhost ${port} 1`];
    const sentinel = await startRedis(
      lines.map((line) => `sentinel ${line}`),
      ["--sentinel"],
    );
    const sentinelPort = await startGateway(() => sentinel.port, tls, false);
    return { url: `rediss+sentinel://localhost:${sentinelPort}/hooks`, redis: await startRedis() };
  },
  async cluster(port) {
    const redis = await startRedis([
      "cluster-enabled yes",
      `cluster-port ${(await freePorts(1))[0]}`,
      `cluster-announce-port ${port}`,
      "cluster-announce-hostname localhost",
      "cluster-preferred-endpoint-type hostname",
    ]);
    await redis.call("CLUSTER", "ADDSLOTSRANGE", 0, 16_383);
    await expect.poll(() => redis.call("CLUSTER", "INFO")).toContain("cluster_state:ok");
    return { url: `rediss+cluster://localhost:${port}`, redis };
  },
};

test.each(Object.keys(OVER_TLS))("a %s behind a gateway that routes by SNI is reached", async (kind) => {
  const { key, cert } = await issue({ names: ["localhost"] });
  const port = await startGateway(() => redis.port, { key, cert });
  const { url, redis } = await OVER_TLS[kind](port, { key, cert });
  const NODE_EXTRA_CA_CERTS = join(redis.folder, "ca.pem");
  writeServerFile(NODE_EXTRA_CA_CERTS, cert);
  const product = await startProduct({ env: { REDIS_URL: url, NODE_EXTRA_CA_CERTS } });
  await expectJobsOn(redis, product);
  expect((await terminalFor(product).run("doctor")).stdout).toMatch(/^ok +Redis/m);
});

test("after a failover that leaves the old master connected as a replica, the new one is used", async () => {
  const [old, promoted] = await Promise.all([startRedis(), startRedis()]);
  let master = old;
  const port = await startGateway(() => master.port);
  const product = await startProduct({ env: { REDIS_URL: `redis://127.0.0.1:${port}` } });
  await expectJobsOn(old, product);

  master = promoted;
  await old.call("REPLICAOF", "127.0.0.1", promoted.port);
  await expectJobsOn(promoted, product);
  const doctor = terminalFor(product, { REDIS_URL: `redis://127.0.0.1:${old.port}` }).run("doctor");
  expect((await doctor).stdout).toMatch(/^warning +Redis .*READONLY.*Name the master/m);
});

test("the doctor names the permissions that a user lacks, and Hookhaul needs no others", async () => {
  const redis = await startRedis();
  const setUser = (rules) => redis.call("ACL", "SETUSER", "hooks", ...rules.split(" "));
  await setUser("on >secret ~* &* +@all -publish");
  const product = await startProduct({ env: { REDIS_URL: `redis://hooks:secret@127.0.0.1:${redis.port}` } });
  const { tenant } = await laneOf(product);
  await expect
    .poll(() => tenant.publish().then(product.hookhaul.logs), { interval: 300 })
    .toContain("The Redis user lacks a permission");
  async function missing() {
    const { stdout } = await terminalFor(product).run("doctor");
    return /^ok +Redis/m.test(stdout) ? undefined : /^fault +Redis .*SETUSER: (.*)$/m.exec(stdout)[1];
  }
  expect(await missing()).toBe("+publish");

  await setUser("-@all +@connection resetkeys resetchannels");
  // Redis looks at keys and channels only once the command is allowed.
  await setUser(await missing());
  await setUser(await missing());
  expect(await missing()).toBeUndefined();

  for (const each of [...product.hookhaul.webs, ...product.hookhaul.workers]) await each.stop();
  await redis.call("FLUSHALL");
  await redis.call("ACL", "LOG", "RESET");
  await Promise.all([product.hookhaul.startWeb(), product.hookhaul.startWorker()]);
  await expectJobsOn(redis, product);
  expect(await redis.call("ACL", "LOG")).toEqual([]);
});
