import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Svix } from "svix";
import { expect, onTestFinished, test, vi } from "vitest";
import { findFreePort } from "@/cli/servers/ports";
import { createClient } from "@/sdk";
import { openTransaction } from "@/tests/engine/support";
import { createDatabase } from "@/tests/harness";
import { stillRunning } from "@/tests/harness/process-tree";
import { startReceiver, useProduct } from "@/tests/support";
import { AS_STRIPE, jsonLines, terminalFor, verifiedByStripe } from "./support";

const product = useProduct();
const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

test("a publish or a batch whose reply is lost, retried by the SDK, makes its events once", async () => {
  const tenant = await product.newTenant();
  const seen = new Set();
  const lossy = await startReceiver(async ({ target, body, headers }, response) => {
    const path = target.replace("/hooks", "");
    const { status, text } = await product.request("POST", path, {
      body,
      headers: { authorization: headers.authorization },
    });
    if (seen.has(path)) return { status, body: text };
    seen.add(path);
    response.destroy();
  });
  const api = createClient({ url: lossy.url, key: product.hookhaul.adminKey });
  const event = { tenant: tenant.id, type: "a", data: 1 };
  const [single, batch] = await Promise.all([
    api.events.publish(event),
    api.events.publishBatch({ events: [event, event] }),
  ]);
  expect(lossy.requests).toHaveLength(4);
  const stored = [];
  for await (const { id } of product.admin.events.list({ tenant: tenant.id, limit: 2 })) stored.push(id);
  expect(stored.sort()).toEqual([single, ...batch.data].map(({ id }) => id).sort());
});

test("the Express and Next.js examples take a webhook once, and refuse a forged one", async () => {
  const database = await createDatabase({ empty: true });
  await database.sql(/CREATE TABLE.*/.exec(readFileSync("docs/receiving.md", "utf8"))[0]);
  const env = { DATABASE_URL: database.url, WEBHOOK_SECRET: SECRET, PORT: String(await findFreePort()) };
  const express = spawn(process.execPath, ["examples/express.js"], { env });
  onTestFinished(() => void express.kill());
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { POST } = await import("@/examples/next-route.js");
  const next = createServer(getRequestListener(POST, { overrideGlobalObjects: false }));
  await once(next.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void next.close().closeAllConnections());

  for (const [file, port] of [
    ["express", env.PORT],
    ["next-route", next.address().port],
  ]) {
    expect(readFileSync("docs/receiving.md", "utf8")).toContain(readFileSync(`examples/${file}.js`, "utf8"));
    const url = `http://127.0.0.1:${port}/hooks`;
    await expect.poll(async () => (await fetch(url, { method: "POST" })).status).toBe(401);
    const tenant = await product.newTenant();
    // Two endpoints get the same event at the same moment.
    for (const secret of [SECRET, SECRET, "some other secret"]) {
      await tenant.endpoint({ url }, { secret, config: { retry_policy: { schedule_ms: [] } } });
    }
    const { id } = await tenant.publish({ data: "Zoë" });
    expect((await tenant.settled()).map(({ cause, status }) => cause ?? status).sort()).toEqual([
      "delivered",
      "delivered",
      "http_401",
    ]);
    expect(await database.sql("DELETE FROM inbox RETURNING *")).toEqual([
      { id, body: expect.stringContaining("Zoë") },
    ]);
  }
});

test("the cutover: a dry run, a paused import, a release, and Stripe's verifier with the old secret", async () => {
  const receiver = await startReceiver();
  const terminal = terminalFor(product);
  const rows = `Tenant;URL;Event types;Secret;Paused\r\nmoved;${receiver.url};*;${SECRET};\r\nmoved;${receiver.url}/off;*;;yes\r\n`;
  const importing = async (...args) => (await terminal.json("import", "old.csv", ...AS_STRIPE, ...args))[0];

  terminal.write("old.csv", `${rows}moved;ftp://example.com;*;;\r\nmoved;${receiver.url};*;${SECRET};\r\n`);
  expect(await terminal.run("import", "old.csv")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Line 4: url: .*\nLine 5: This repeats line 2.*\nNothing was imported/),
  });
  terminal.write("old.csv", `\uFEFF${rows}`);
  const created = { tenants_created: 1, endpoints_created: 2, lines_without_secret: [3] };
  expect(await importing("--dry-run")).toMatchObject(created);
  expect(await importing("--paused")).toMatchObject(created);

  await product.admin.events.publish({ tenant: "moved", type: "a", data: { id: "evt_old" } });
  const waiting = await product.admin.deliveries.list({ tenant: "moved" });
  expect(waiting.data.map(({ waiting_for }) => waiting_for)).toEqual(["paused", "paused"]);
  expect(await importing("--resume")).toMatchObject({
    endpoints_created: 0,
    endpoints_existing: 2,
    endpoints_resumed: 1,
  });
  const [request] = await receiver.received(1);
  expect(verifiedByStripe(request, SECRET)).toEqual({ id: "evt_old" });
});

test("an export holds all that its import needs", async () => {
  const terminal = terminalFor(product);
  const { id, endpoint } = await product.newTenant({
    name: "=1+1",
    status: "suspended",
    tier: "gold",
    limits: { endpoints: 3 },
  });
  const config = {
    headers: { "X-Key": "a,b" },
    timeout_ms: 500,
    legacy_signature: "github",
    transformation: "data",
  };
  const first = await endpoint(
    { url: "http://u:p%40ss@127.0.0.1:9/a" },
    { secret: "+plain secret", config, description: "'@two\nlines" },
  );
  await product.request("POST", `/v1/endpoints/${first.id}/subscriptions`, {
    body: '{"event_type": "a", "filter": {"data.id": 820982911946154508}}',
  });
  const oauth2 = { token_url: "http://127.0.0.1:9/token", client_id: "id", client_secret: "client secret" };
  const second = await endpoint(
    { url: "http://127.0.0.1:9/a" },
    { signature_algorithm: "ed25519", event_types: [], config: { oauth2, legacy_signature: false } },
  );
  await product.admin.endpoints.update({ id: second.id, kind: "pull" });
  await product.admin.eventTypes.putVersion({ name: "pinned", version: "1" });
  await product.admin.eventTypes.pin({ id: first.id, name: "pinned", version: "1" });
  const exported = async () => (await terminal.run("export", "--tenant", id)).stdout;

  const [before] = await Promise.all([exported(), terminal.json("export", "all.csv", "--tenant", id)]);
  for (const part of [
    "u:p%40ss@",
    '"X-Key":"a,b"',
    "820982911946154508",
    "whsk_",
    "client secret",
    "suspended",
    '"tier":"gold"',
    '"transformation":"data"',
    '"legacy_signature":false',
    '"pins":{"pinned":"1"}',
    '"kind":"pull"',
  ])
    expect(before).toContain(part);
  expect(statSync(join(terminal.folder, "all.csv")).mode & 0o777).toBe(0o600);
  expect(
    (await product.admin.auditLog.list({ tenant: id, action: "tenant.secrets_exported" })).data,
  ).toHaveLength(2);
  await product.admin.tenants.delete({ id });
  await terminal.json("import", "all.csv");
  terminal.write("all.jsonl", before);
  const [after, [again]] = await Promise.all([exported(), terminal.json("import", "all.jsonl")]);
  expect(after).toBe(before);
  expect(again).toMatchObject({
    endpoints_created: 0,
    filters_added: 0,
    pins_added: 0,
    lines_with_other_secret: [],
  });
});

test("an export and its import keep what only the Svix API has", async () => {
  const terminal = terminalFor(product);
  const { application, endpoint } = new Svix(product.hookhaul.adminKey, { serverUrl: product.hookhaul.url });
  const fields = {
    uid: "main",
    metadata: { a: "1" },
    version: 3,
    filterTypes: ["a.b"],
    channels: ["eu", "us"],
  };
  await application.create({ name: "Svix", uid: "svix", metadata: { plan: "pro" } });
  await endpoint.create("svix", { url: "http://127.0.0.1:9/a", ...fields });
  await terminal.json("export", "all.csv", "--tenant", "svix");
  await application.delete("svix");
  await terminal.json("import", "all.csv");
  expect((await endpoint.list("svix")).data).toMatchObject([fields]);
  expect((await application.get("svix")).metadata).toEqual({ plan: "pro" });

  const rows = ["main", "new", "new"].map((uid, n) =>
    JSON.stringify({ tenant: "svix", url: `http://127.0.0.1:9/${n}`, event_types: "*", svix: { uid } }),
  );
  terminal.write("taken.jsonl", rows.join("\n"));
  expect((await terminal.run("import", "taken.jsonl")).stderr).toMatch(
    /^Line 1: svix.uid: .*\nLine 3: svix.uid: .*\nNothing was imported/,
  );
});

test("an import keeps a second one out, and leaves no endpoint half made when it is killed", async () => {
  const terminal = terminalFor(product);
  const { id } = await product.newTenant();
  terminal.write("pull.csv", `tenant,url,event_types,kind\n${id},http://127.0.0.1:9/a,*,pull`);
  const waiting = () =>
    product.sql(
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
    );
  const held = await openTransaction(product, `SELECT FROM tenants WHERE external_id = '${id}' FOR UPDATE`);
  const first = terminal.start("import", "pull.csv");
  await expect.poll(waiting).toHaveLength(1);
  expect(await terminal.run("import", "pull.csv")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Another import is running"),
  });

  // This gets the tenant as soon as the import's first transaction lets it go.
  const next = openTransaction(product, "LOCK TABLE tenants IN EXCLUSIVE MODE");
  await expect.poll(waiting).toHaveLength(2);
  await held.commit();
  const { commit } = await next;
  await first.endBy(() => stillRunning([first.pid]).forEach((pid) => process.kill(pid, "SIGKILL")));
  await commit();
  await terminal.json("import", "pull.csv");
  expect((await product.admin.endpoints.list({ tenant: id })).data).toMatchObject([
    { kind: "pull", status: "active", push_url: "http://127.0.0.1:9/a" },
  ]);
});

test("a dry run finds an unknown pin and a broken transformation", async () => {
  const terminal = terminalFor(product);
  const rows = [{ pins: { a: "9" } }, { config: { transformation: "(" } }].map((fields) =>
    JSON.stringify({ tenant: "dry", url: "http://127.0.0.1:9", event_types: "*", ...fields }),
  );
  terminal.write("bad.jsonl", rows.join("\n"));
  expect((await terminal.run("import", "bad.jsonl", "--dry-run")).stderr).toMatch(
    /^Line 1: pins.a: .*\nLine 2: config.transformation: .*\nNothing was imported/,
  );
});

test("the manual's commands work, and exit codes tell what happened", async () => {
  const receiver = await startReceiver();
  const terminal = terminalFor(product);
  const [, script] = /```sh\n(hookhaul tenants.*?)```/s.exec(readFileSync("docs/cli.md", "utf8"));
  let printed = "";
  for (const line of script.replace("https://example.com/hooks", receiver.url).trim().split("\n")) {
    const words = line.match(/'.*?'|".*?"|\S+/g).map((word) => word.replace(/^(['"])(.*)\1$/, "$2"));
    const { code, stdout, stderr } = await terminal.run(...words.slice(1));
    expect(code, stderr).toBe(0);
    printed += stdout;
  }
  const [request] = await receiver.received(1);
  expect(request.verify(/whsec_\S+/.exec(printed)[0]).data).toEqual({ amount: 4999 });
  expect(printed).toMatch(/dlv_\w+ +acme +payment.completed/);

  receiver.answer = () => 500;
  const ends = await Promise.all([
    terminal.run("endpoints", "test", /ep_\w+/.exec(printed)[0]),
    terminal.run("tenants", "get", "nobody"),
    terminal.run("tenants", "delete", "acme"),
    terminalFor(product, { HOOKHAUL_KEY: "" }).run("tenants", "list"),
  ]);
  expect(ends.map(({ code }) => code)).toEqual([1, 1, 2, 1]);
  expect(ends[3].stderr).toContain("Set HOOKHAUL_KEY");
});

test("publishes a file in order and byte for byte, or says where it stopped", async () => {
  const tenant = await product.newTenant();
  const terminal = terminalFor(product);
  const lines = Array.from(
    { length: 1001 },
    (_, n) => `{"type": "a", "data": ${n}.10, "ordering_key": "k", "idempotency_key": "${n}"}`,
  );
  const publishing = (last, ...args) => {
    terminal.write("events.jsonl", [...lines, last].join("\r\n"));
    return terminal.run("publish", "--file", "events.jsonl", "--tenant", tenant.id, ...args);
  };
  expect(await publishing('{"data": 1}')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Line 1002: type.*\nNothing was/),
  });
  expect(await publishing(lines[0].replace(".10", ".2"))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Line 1002: idempotency_key.*--from-line 1001/s),
  });
  expect((await publishing("", "--from-line", "1000")).stdout).toBe(
    "Published 1 event, and skipped 1 duplicate.\n",
  );
  const [{ id }] = (await product.admin.events.list({ tenant: tenant.id, limit: 1 })).data;
  expect(await product.admin.events.get({ id })).toMatchObject({ sequence: 1001, data: { text: "1000.10" } });
});

test("follows a delivery from pending to dead, and its replay to delivered", async () => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(() => 500);
  const { id } = await tenant.endpoint(receiver, {
    paused: true,
    config: { retry_policy: { schedule_ms: [] } },
  });
  await tenant.publish();
  const terminal = terminalFor(product);
  const following = terminal.start("deliveries", "--follow", "--tenant", tenant.id, "--json");
  const shown = () => jsonLines(following.output.stdout).map(({ status }) => status);
  await expect.poll(shown).toEqual(["pending"]);
  await product.admin.endpoints.resume({ id });
  await expect.poll(shown).toEqual(["pending", "dead_lettered"]);
  receiver.answer = () => 200;
  expect(await terminal.json("replay", "--tenant", tenant.id, "--since", "1h")).toMatchObject([
    { status: "done", queued: 1 },
  ]);
  await expect
    .poll(() => shown().filter((status) => status !== "pending"))
    .toEqual(["dead_lettered", "delivered"]);
  expect((await following.ctrlC()).code).toBe(0);
});

test("listen forwards signed webhooks with a tenant's own key, and removes its endpoint", async () => {
  const tenant = await product.newTenant();
  const receiver = await startReceiver(({ json }) => json.data);
  const [{ key }] = await terminalFor(product).json(
    "keys",
    "create",
    "laptop",
    "--tenant",
    tenant.id,
    "--scopes",
    "manage",
  );
  const listening = terminalFor(product, { HOOKHAUL_KEY: key }).start("listen", "--forward-to", receiver.url);
  await expect.poll(() => listening.output.stderr).toContain("whsec_");
  await tenant.publishMany(2, (n) => ({ data: [500, 204][n] }));
  const [request] = await receiver.received(2);
  request.verify(/whsec_\S+/.exec(listening.output.stderr)[0]);
  await expect
    .poll(async () => (await tenant.deliveries()).map(({ status }) => status))
    .toEqual(["delivered", "pending"]);
  await expect.poll(() => listening.output.stdout).toContain("500, so it will be retried");
  expect((await listening.ctrlC()).code).toBe(0);
  expect((await product.admin.endpoints.list({ tenant: tenant.id })).data).toEqual([]);
});
