import { appendFileSync, cpSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RawJson } from "@/lib/contract/raw-json";
import { createClient } from "@/sdk";
import { BIN, expectRefusal, run, scratchFolder } from "@/tests/launcher/launch";
import { startReceiver } from "@/tests/support";

const ENV = { HOOKHAUL_ALLOW_NETWORKS: "127.0.0.0/8" };
const DATA = '{"id":820982911946154508, "text":"x\\u0000y"}';

const command = (folder, ...words) => run(folder, [process.execPath, BIN, ...words], ENV);

test("a backup of a running Hookhaul, restored elsewhere, has its keys and sends what was pending", async () => {
  const [here, elsewhere, receiver] = [scratchFolder(), scratchFolder(), await startReceiver()];
  const first = command(here, "start");
  const { url, key } = await first.ready();
  const api = createClient({ url, key });
  await api.tenants.put({ id: "acme", name: "Acme" });
  const endpoint = await api.endpoints.create({
    tenant: "acme",
    url: receiver.url,
    event_types: ["*"],
    paused: true,
  });
  const event = await api.events.publish({ tenant: "acme", type: "a", data: new RawJson(DATA) });

  const backup = join(here, "backups", "first one");
  expect(await command(here, "backup", backup).ended).toMatchObject({ code: 0, stderr: "" });
  expect(readdirSync(join(here, "backups"))).toEqual(["first one"]);
  expect(statSync(backup).mode & 0o077).toBe(0);
  await first.ctrlC();

  const [damaged, otherKey] = [join(here, "damaged"), join(here, "other key")];
  for (const copy of [damaged, otherKey]) cpSync(backup, copy, { recursive: true });
  appendFileSync(join(damaged, "database.dump"), "x");
  writeFileSync(join(otherKey, "master-key"), "x".repeat(64));
  await Promise.all([
    expectRefusal(command(here, "backup", backup), /exists already/),
    expectRefusal(command(here, "restore", backup), /has a database/),
    expectRefusal(command(elsewhere, "restore", damaged), /database.dump is damaged/),
    expectRefusal(command(elsewhere, "restore", otherKey), /not the master key/),
  ]);
  expect(existsSync(join(elsewhere, "data/postgres"))).toBe(false);

  expect(await command(elsewhere, "restore", backup).ended).toMatchObject({ code: 0, stderr: "" });
  const restored = createClient({ url: (await command(elsewhere, "start").ready()).url, key });
  await restored.endpoints.resume({ id: endpoint.id });
  const [request] = await receiver.received(1);
  expect([request.verify(endpoint.secret).id, request.rawData]).toEqual([event.id, DATA]);
  expect(await command(elsewhere, "doctor").ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^(ok .*\n){9}$/),
  });
}, 180_000);
