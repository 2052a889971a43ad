import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterAll, expect, test } from "vitest";
import { redisCommand } from "@/cli/launcher/servers/redis";
import { createDatabase, startServers } from "@/tests/harness";

const servers = await startServers();
afterAll(() => servers.stop());
const database = await createDatabase({ servers });

async function connect() {
  const client = new pg.Client(database.url).on("error", () => {});
  await client.connect();
  return client;
}

test("a frozen Postgres answers an open connection only once thawed", async () => {
  const client = await connect();
  servers.postgres.freeze();
  const answer = client.query("SELECT 1").then(() => "answered");
  expect(await Promise.race([answer, sleep(200, "silent")])).toBe("silent");
  servers.postgres.thaw();
  expect(await answer).toBe("answered");
  await client.end();
});

test("cutting ends Postgres's connections", async () => {
  const client = await connect();
  const outcome = client.query("SELECT pg_sleep(30)").catch((error) => error.code);
  await servers.postgres.cutConnections();
  expect(await outcome).toBe("57P01");
});

test("Postgres keeps committed rows through a crash", async () => {
  await database.sql("CREATE TABLE kept AS SELECT 7 AS n");
  await servers.postgres.kill();
  await expect(database.sql("SELECT 1")).rejects.toThrow("ECONNREFUSED");
  await servers.postgres.restart();
  expect(await database.sql("SELECT n FROM kept")).toEqual([{ n: 7 }]);
});

test.each(["flush", "restart"])("Redis is empty after a %s", async (fault) => {
  await redisCommand(servers.redisUrl, "SET", "key", "value");
  await servers.redis.cutConnections();
  expect(await redisCommand(servers.redisUrl, "DBSIZE")).toBe(1);
  await servers.redis[fault]();
  expect(await redisCommand(servers.redisUrl, "DBSIZE")).toBe(0);
});
