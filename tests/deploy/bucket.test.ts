import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { expect, onTestFinished, test } from "vitest";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { s3BlobStore } from "@/lib/platform/archive/s3-store";
import { laneOf } from "@/tests/pipeline/support";
import { expectRefusal } from "@/tests/launcher/launch";
import { archiveCommand, partitionsOf, readArchive, seedDay } from "@/tests/retention/support";
import { startProduct, startReceiver } from "@/tests/support";
import { program } from "@/tests/harness/programs";
import { freePorts, serverGroup } from "./servers";

const KEY = { accessKeyId: "hookhaul", secretAccessKey: "only/for+tests" };
const settingsFor = (url) => ({
  HOOKHAUL_ARCHIVE: url,
  HOOKHAUL_ARCHIVE_KEY_ID: KEY.accessKeyId,
  HOOKHAUL_ARCHIVE_SECRET: KEY.secretAccessKey,
});

async function startBucket() {
  const { folder, start } = await serverGroup(onTestFinished);
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const config = join(folder, "s3.json");
  const credentials = [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }];
  writeServerFile(
    config,
    JSON.stringify({ identities: [{ name: "test", credentials, actions: ["Admin"] }] }),
  );
  const url = `http://127.0.0.1:${ports[0]}/history`;
  const client = new AwsClient({ ...KEY, service: "s3", retries: 0 });
  const flags = {
    ...Object.fromEntries(names.map((name, n) => [name, ports[n]])),
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    dir: folder,
    s3: true,
    "s3.config": config,
    "s3.port.iceberg": 0,
    "s3.localSocket": join(folder, "s3.sock"),
    "filer.localSocket": join(folder, "filer.sock"),
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.max": 32,
    "volume.minFreeSpace": "100MiB",
  };
  const command = [
    program("weed"),
    `-logdir=${folder}`,
    "server",
    ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`),
  ];
  await start("SeaweedFS", command, async () => {
    await client.fetch(url, { method: "PUT" });
    expect((await client.fetch(`${url}/probe`, { method: "PUT", body: "x".repeat(4096) })).status).toBe(200);
  });
  return { url, client };
}

test("a bucket that hangs, is down or rejects requests delays no delivery and loses no history", async () => {
  const [product, bucket] = await Promise.all([startProduct({ workers: 0 }), startBucket()]);
  const { id, tenant } = await laneOf(product);
  const [old, recent] = [await seedDay(product, { id }, 40, 2500), await seedDay(product, { id }, 20, 1)];
  const startWorker = (env) => product.hookhaul.startWorker({ HOOKHAUL_RETENTION_DAYS: "30", ...env });
  const deliversAndKeeps = async () => {
    await tenant.publishMany(20);
    const pending = () => product.sql("SELECT FROM pending_deliveries");
    await expect.poll(pending).toEqual([]);
    expect(await product.sql("SELECT FROM events WHERE type = 'old'")).toHaveLength(2501);
  };

  const hanging = await startReceiver(() => undefined);
  const stuck = await startWorker(settingsFor(hanging.url));
  await hanging.received(1);
  await deliversAndKeeps();
  expect(hanging.inFlight).toBe(1);
  expect(await stuck.stop()).toMatchObject({ code: 0 });

  const [closedPort] = await freePorts(1);
  const good = settingsFor(`${bucket.url}/cell-1`);
  for (const [env, cause] of [
    [settingsFor(`http://127.0.0.1:${closedPort}/history`), "ECONNREFUSED"],
    [{ ...good, HOOKHAUL_ARCHIVE_SECRET: "wrong" }, "403 SignatureDoesNotMatch"],
  ]) {
    const worker = await startWorker(env);
    await expect.poll(() => product.loggedErrors().at(-1)).toContain(cause);
    await deliversAndKeeps();
    await worker.stop();
    await expectRefusal(archiveCommand(env, "read", "--since", old), cause);
  }

  await Promise.all([startWorker(good), startWorker(good)]);
  await expect.poll(() => partitionsOf(product, old)).toBe(0);
  expect(await partitionsOf(product, recent)).toBe(3);
  const lines = await readArchive(good, "--since", old);
  expect(lines.map(({ data }) => JSON.parse(data).n)).toEqual(Array.from({ length: 2500 }, (_, n) => n + 1));
  expect(await readArchive(good, "--since", "2020-01-01")).toHaveLength(2500);
  expect(await readArchive(good, "--since", recent)).toEqual([]);
  const withoutKey = {
    HOOKHAUL_ARCHIVE: good.HOOKHAUL_ARCHIVE,
    AWS_ENDPOINT_URL_S3: new URL(bucket.url).origin,
  };
  const chain = { AWS_ACCESS_KEY_ID: KEY.accessKeyId, AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey };
  expect(await readArchive({ ...withoutKey, ...chain }, "--since", old)).toEqual(lines);
  await expectRefusal(archiveCommand(withoutKey, "read", "--since", old), "no usable AWS credentials");
  expect(product.loggedErrors()).toHaveLength(2);
  expect(product.hookhaul.logs()).not.toContain(KEY.secretAccessKey);

  const names = Array.from({ length: 1010 }, (_, n) => `many/${Math.floor(n / 335)}/${10_000 + n}`);
  for (let n = 0; n < names.length; n += 50) {
    await Promise.all(
      names
        .slice(n, n + 50)
        .map((name) => bucket.client.fetch(`${bucket.url}/${name}`, { method: "PUT", body: "x" })),
    );
  }
  const listed = [];
  const store = s3BlobStore({ url: bucket.url, credentials: KEY });
  for await (const name of store.list("many", "many/.~")) listed.push(name);
  expect(listed).toEqual(names);
});
