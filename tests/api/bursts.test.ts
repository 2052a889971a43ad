import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { waitingForLocks } from "@/tests/pipeline/support";
import { startReceiver, useProduct } from "@/tests/support";
import { outcomes } from "./helpers";

const product = useProduct({ workers: 0 });

test("changes that wait for one tenant hold one connection, and others are served meanwhile", async () => {
  const [busy, other, receiver] = [
    await product.newTenant(),
    await product.newTenant(),
    await startReceiver(),
  ];
  const { id } = await busy.endpoint(receiver);
  const holder = new pg.Client(product.hookhaul.databaseUrl);
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query("BEGIN");
  await holder.query("SELECT FROM tenants WHERE external_id = $1 FOR NO KEY UPDATE", [busy.id]);

  const changes = [
    () => busy.endpoint(receiver),
    () => product.admin.endpoints.pause({ id }),
    () => product.admin.tenants.update({ id: busy.id, name: "Busy" }),
    () => product.admin.apiKeys.create({ name: "a", tenant: busy.id, scopes: ["read"] }),
    () => product.admin.replays.create({ tenant: busy.id, since: "2020-01-01T00:00:00Z" }),
  ];
  const burst = outcomes(20, (n) => changes[n % changes.length]());
  const waiting = () => waitingForLocks(product);
  await expect.poll(waiting).not.toEqual([]);

  await other.endpoint(receiver);
  expect(await waiting()).toHaveLength(1);
  await holder.query("COMMIT");
  expect(await burst).toEqual({ ok: 20 });
});
