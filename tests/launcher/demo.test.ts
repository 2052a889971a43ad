import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createClient } from "@/sdk";
import { BIN, run, scratchFolder } from "./launch";

const WEEK_AGO = () => new Date(Date.now() - 8 * 86_400_000).toISOString();

test("the demo has a labelled history and live traffic, signs in by its link, and leaves nothing", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, ".env"), "a line that would stop a real start\n");
  const demo = run(folder, [process.execPath, BIN, "start", "--demo"], {
    TMPDIR: folder,
    HOST: "0.0.0.0",
    DATABASE_URL: "not a URL",
    HOOKHAUL_PUBLIC_URL: "https://webhooks.example.com",
  });
  await expect.poll(() => demo.output.stdout + demo.output.stderr, { timeout: 150_000 }).toContain("Try it");
  const { url, key } = await demo.ready();
  const api = createClient({ url, key });
  const shown = (label) => new RegExp(`${label} +(\\S+)`).exec(demo.output.stdout)[1];

  const { data: tenants } = await api.tenants.list();
  expect(tenants.map(({ name }) => name)).toEqual(Array(6).fill(expect.stringMatching(/\(sample\)$/)));
  const { data: worst } = await api.stats.tenants({ state: "failing" });
  expect(worst.map(({ tenant }) => tenant)).toContain("cobalt");

  const portal = createClient({ url, key: new URL(shown("Portal")).hash.replace("#token=", "") });
  const [{ name, version, schema, example }] = (await portal.eventTypes.versions({ name: "order.created" }))
    .data;
  expect(JSON.parse(schema.text).required).toContain("items");
  expect(
    (await api.eventTypes.putVersion({ name, version, schema, example, dry_run: true })).warnings,
  ).toEqual([]);
  const { data: causes } = await portal.deadLetters.causes();
  expect(causes.map(({ cause }) => cause)).toEqual(
    expect.arrayContaining(["http_401", "timeout", "connection_refused", "endpoint_disabled"]),
  );
  const { data: timedOut } = await portal.deliveries.list({ status: "dead_lettered", cause: "timeout" });
  const { attempts } = await api.deliveries.get({ id: timedOut[0].id });
  expect(attempts).toMatchObject(Array(5).fill({ error_type: "timeout", worker_id: "sample-history" }));
  const until = new Date(Date.now() - 86_400_000).toISOString();
  const { totals, ...period } = await portal.stats.get({ since: WEEK_AGO(), until });
  const { data: dead } = await portal.deadLetters.causes({ since: period.since, until: period.until });
  expect(totals.deliveries.dead_lettered).toBe(dead.reduce((sum, { count }) => sum + count, 0));
  expect(totals.deliveries.delivered).toBeGreaterThan(5000);

  const liveStatuses = async (tenant) => {
    const { data } = await api.deliveries.list({ tenant, limit: 10 });
    const whole = await Promise.all(data.map(({ id }) => api.deliveries.get({ id })));
    const live = whole.flatMap((each) => each.attempts).filter((each) => each.worker_id !== "sample-history");
    return live.map((attempt) => attempt.http_status);
  };
  await expect.poll(() => liveStatuses("birchwood")).toContain(200);
  await expect.poll(() => liveStatuses("cobalt")).toContain(503);

  await expect
    .poll(() => api.sources.get({ name: "sample-shop" }))
    .toSatisfy(({ status, accepted, rejected }) => status === "running" && accepted > 0 && rejected === 1);

  const link = shown("Sign in");
  const { headers } = await fetch(link, { redirect: "manual" });
  expect(headers.get("location")).toBe(`${url}/admin`);
  const me = await fetch(`${url}/v1/me`, { headers: { cookie: headers.get("set-cookie").split(";")[0] } });
  expect(await me.json()).toMatchObject({ type: "user", role: "admin" });
  expect((await fetch(link.slice(0, -1), { redirect: "manual" })).status).toBe(404);

  expect((await demo.ctrlC()).code).toBe(0);
  expect(readdirSync(folder)).toEqual([".env"]);
}, 240_000);
