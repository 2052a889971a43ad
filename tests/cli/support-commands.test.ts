import { expect, test } from "vitest";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { terminalFor } from "./support";

const product = useSharedProduct();
const NO_RETRIES = { config: { retry_policy: { schedule_ms: [] } } };

test("holds bad events of every tenant, cancels them, and undoes the cancellation", async () => {
  const tenants = await Promise.all([product.newTenant(), product.newTenant()]);
  const receiver = await startReceiver();
  const { run, json } = terminalFor(product);
  const prefix = tenants[0].id;
  const bad = ["--type", `${prefix}.*`, "--since", "10m"];

  const { stdout } = await run("holds", "create", "--all-tenants", ...bad, "--reason", "Wrong amounts");
  const hold = stdout.trim();
  for (const tenant of tenants) {
    await tenant.endpoint(receiver);
    await tenant.publishMany(2, (n) => ({ type: [`${prefix}.sent`, "good"][n] }));
  }
  await receiver.received(2);
  const [listed, counted, dryRun] = await Promise.all([
    run("holds", "list"),
    run("count", ...bad),
    run("cancel", ...bad, "--dry-run"),
  ]);
  expect(listed.stdout).toMatch(new RegExp(`${hold} .*${prefix}\\.\\*.* Wrong amounts`));
  expect(counted.stdout).toMatch(/^\(all\) +2 +2 +0 +0 +0$/m);
  expect(dryRun.stdout).toBe("Would cancel 2 deliveries.\n");

  expect((await run("cancel", "--hold", hold)).stdout).toBe("Cancelled 2 deliveries.\n");
  expect(await json("holds", "release", hold)).toEqual([{ id: hold, released: true }]);
  expect(await json("deliveries", ...bad, "--status", "cancelled")).toHaveLength(2);
  expect(receiver.requests).toHaveLength(2);

  expect(await json("replay", "--all-tenants", ...bad, "--include", "cancelled")).toMatchObject([
    { status: "done", queued: 2 },
  ]);
  await receiver.received(4);
  await Promise.all(tenants.map((tenant) => tenant.settled()));
  const [header, ...rows] = (await run("received", ...bad)).stdout.trimEnd().split("\n");
  expect(header).toContain("event_id");
  expect(rows).toEqual([expect.stringContaining(".sent"), expect.stringContaining(".sent")]);
});

test("a slip on the command line does not widen a change", async () => {
  const { run } = terminalFor(product);
  const type = ["--type", "never.published"];
  const slips = [
    [2, "--all-tenants", "cancel", ...type],
    [2, "--all-tenants", "replay", ...type, "--since", "1h"],
    [2, "--all-tenants", "dismiss", ...type],
    [2, "--all-tenants", "holds", "create", ...type, "--reason", "r"],
    [2, "give either", "cancel", "--all-tenants"],
    [2, "give either", "cancel", "dlv_1", "--dry-run"],
    [2, "only once", "cancel", ...type, "--tenant", "a", "--tenant", "b"],
    [1, "tenant", "cancel", ...type, "--tenant", ""],
  ];
  for (const [code, message, ...args] of slips)
    expect(await run(...args), args.join(" ")).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
});

test("a tenant's key dismisses dead letters by cause, and cancels a delivery by its id", async () => {
  const tenant = await product.newTenant();
  await tenant.endpoint(await startReceiver(({ json }) => json.data), NO_RETRIES);
  await tenant.publishMany(3, (n) => ({ data: [500, 500, 503][n] }));
  await tenant.settled();
  const { key } = await product.admin.apiKeys.create({
    name: "k",
    tenant: tenant.id,
    scopes: ["read", "manage"],
  });
  const { run } = terminalFor(product, { HOOKHAUL_KEY: key });
  expect((await run("dismiss", "--cause", "http_500", "--dry-run")).stdout).toBe(
    "Would dismiss 2 dead letters.\n",
  );
  expect((await run("dismiss", "--cause", "http_500")).stdout).toBe("Dismissed 2 dead letters.\n");
  expect(await tenant.deliveries({ status: "dead_lettered", replayed: false })).toMatchObject([
    { cause: "http_503" },
  ]);

  await tenant.publish({ deliver_at: new Date(Date.now() + 3_600_000).toISOString() });
  const [{ id }] = await tenant.deliveries({ status: "pending" });
  expect((await run("cancel", id)).stdout).toBe(`Cancelled ${id}.\n`);
});

test("finds events, changes and figures, and prints no control character from them", async () => {
  const escape = "\x1b[2J\x9b2J\x07";
  const tenant = await product.newTenant({ name: `Evil${escape}` });
  const endpoint = await tenant.endpoint({}, { kind: "pull" });
  await product.admin.endpoints.update({ id: endpoint.id, description: escape });
  const [wanted] = await tenant.publishMany(61, (n) => ({ data: n === 0 ? `Needle${escape}` : n }));
  const { run, json } = terminalFor(product);
  const scope = ["--tenant", tenant.id];

  expect(await json("events", "list", ...scope, "--limit", "55")).toHaveLength(55);
  const expected = [
    [`${wanted.id}  ${tenant.id}`, "events", "list", ...scope, "--contains", "needle"],
    [/^data +"Needle\\u001b\[2J\\u009b2J/m, "events", "get", wanted.id],
    ['"data":"Needle\\u001b[2J\\u009b2J', "events", "get", wanted.id, "--json"],
    [new RegExp(`${endpoint.id} +dlv_\\w+ +pending +pull`), "events", "routing", wanted.id],
    ["Evil", "search", tenant.id],
    [/endpoint.updated .*"description"/, "audit", "--target", endpoint.id],
    [/^deliveries .*"pending":61/m, "stats", ...scope, "--since", "1h"],
    [new RegExp(`^${tenant.id} +\\d{4}-\\d\\d +61 +61 +0 `, "m"), "usage", ...scope],
  ];
  for (const [output, ...args] of expected) {
    const { stdout, stderr } = await run(...args);
    expect(stdout, stderr).toMatch(output);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test("revokes one previous signing secret", async () => {
  const { id } = await (await product.newTenant()).endpoint({}, { kind: "pull" });
  await product.admin.endpoints.rotateSecret({ id });
  const { run, json } = terminalFor(product);
  const [current, previous] = await json("endpoints", "secrets", id);
  expect((await run("endpoints", "revoke-secret", id, previous.id)).stdout).toBe(`Revoked ${previous.id}.\n`);
  expect((await product.admin.endpoints.secrets({ id })).data).toEqual([current]);
});
