import { expect, test } from "vitest";
import { scrape } from "@/tests/metrics/support";
import { newOutbox, newSource } from "@/tests/sources/support";
import { useProduct } from "@/tests/support";
import { terminalFor } from "./support";

const product = useProduct();

test("a source is saved from a file, and its rejected messages are retried and discarded", async () => {
  const [outbox, { run, json, write }] = [await newOutbox(), terminalFor(product)];
  const saved = () => product.admin.sources.get({ name: "shop" });
  write("shop.json", `{"url": "postgres://user:hunter2@host/shop",}`);
  const malformed = await run("sources", "put", "shop", "shop.json");
  expect(malformed).toMatchObject({ code: 1, stderr: expect.stringContaining("not a valid JSON object") });
  expect(malformed.stderr).not.toContain("hunter2");

  write("shop.json", JSON.stringify(outbox.settings));
  await json("sources", "put", "shop", "shop.json");
  const [shown] = await json("sources", "get", "shop");
  write("shop.json", JSON.stringify({ ...shown, map: { source: { value: "shop" } } }));
  expect(await json("sources", "put", "shop", "shop.json")).toMatchObject([
    { map: { source: { value: "shop" } } },
  ]);

  await outbox.insert(["a", "b", "c", "d"].map((tenant) => ({ tenant })));
  await expect.poll(saved).toMatchObject({ rejected_pending: 4 });
  expect(await json("sources", "pause", "shop")).toMatchObject([{ status: "paused" }]);
  expect((await run("sources", "list")).stdout).toMatch(/^shop +postgres +paused +\S+ +0 +4 +-$/m);
  expect(await json("sources", "resume", "shop")).toMatchObject([{ status: "running" }]);

  const newest = await json("sources", "rejected", "shop", "--limit", "3");
  expect(newest.map(({ tenant }) => tenant)).toEqual(["d", "c", "b"]);
  const [d, c] = newest;
  expect((await run("sources", "rejected", "shop", d.id)).stdout).toContain('"tenant":"d"');
  for (const id of ["a", "c"]) await product.admin.tenants.put({ id, name: id });
  expect(await run("sources", "retry", "shop", d.id, c.id)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Published ${c.id} as evt_`),
    stderr: expect.stringContaining('There is no tenant "d"'),
  });
  expect(await run("sources", "retry", "shop", "--all")).toMatchObject({
    code: 1,
    stdout: "Published 1 message.\n",
    stderr: expect.stringContaining("Rejected again: 2 messages"),
  });
  expect((await run("sources", "discard", "shop")).stderr).toContain("or --all");
  await json("sources", "discard", "shop", d.id);
  expect(await json("sources", "discard", "shop", "--all")).toEqual([{ discarded: 1 }]);
  await json("sources", "delete", "shop", "--yes");
  expect((await product.admin.sources.list()).data).toEqual([]);
});

test("the doctor and the metrics report rejected messages, a paused source's lag and a failing source", async () => {
  const [outbox, tenant, { run }] = [await newOutbox(), await product.newTenant(), terminalFor(product)];
  const { name, reaches } = await newSource(product, outbox.settings);
  const finding = async () => /^(\w+) +Sources +(.*)$/m.exec((await run("doctor")).stdout).slice(1);
  const metric = (metric, labels) =>
    expect.poll(async () =>
      (await scrape(product, product.hookhaul.webs[0])).sum(metric, { source: name, ...labels }),
    );
  expect(await finding()).toEqual(["ok", `Running: ${name}.`]);

  await outbox.insert([tenant.id, tenant.id, "unknown"].map((tenant) => ({ tenant })));
  await metric("hookhaul_source_messages_total", { outcome: "accepted" }).toBe(2);
  await metric("hookhaul_source_messages_total", { outcome: "rejected" }).toBe(1);
  await metric("hookhaul_source_rejected_messages").toBe(1);

  await product.admin.sources.pause({ name });
  // A worker that has not seen the pause yet still reads the row, so the table is refilled until the lag shows.
  await expect
    .poll(async () => {
      await outbox.sql(
        `INSERT INTO hookhaul_outbox (tenant, type, data, created_at)
         SELECT $1, 'order.paid', '{}', now() - interval '1 hour' WHERE NOT EXISTS (SELECT FROM hookhaul_outbox)`,
        [tenant.id],
      );
      return (await product.admin.sources.get({ name })).lag_seconds;
    })
    .toBeGreaterThan(3601);
  await metric("hookhaul_source_status", { status: "paused" }).toBe(1);
  await metric("hookhaul_source_status", { status: "running" }).toBe(0);
  await metric("hookhaul_source_lag_messages").toBe(1);
  await metric("hookhaul_source_lag_seconds").toBeGreaterThanOrEqual(3600);
  expect(await finding()).toEqual(["warning", expect.stringMatching(/is paused.*rejected messages \(1\)/)]);

  await outbox.sql("DROP TABLE hookhaul_outbox");
  await product.admin.sources.resume({ name });
  await reaches({ status: "failing" });
  await metric("hookhaul_source_status", { status: "failing" }).toBe(1);
  expect(await finding()).toEqual(["fault", expect.stringMatching(/is failing: .*hookhaul_outbox/)]);
});
