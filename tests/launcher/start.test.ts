import { execSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDatabase, sharedServers } from "@/tests/harness";
import { descendantsOf, stillRunning } from "@/tests/harness/process-tree";
import { BIN, expectRefusal, hookhaul, run, scratchFolder } from "./launch";

// One test starts everything several times over.
vi.setConfig({ testTimeout: 240_000 });

const SECRET = "a-master-key-of-32-characters-or-more";
const pasted = (curl) => execSync(`${curl} --fail --silent --noproxy '*'`, { encoding: "utf8" });
const statusWith = (url, key) =>
  fetch(`${url}/v1/tenants`, { headers: { authorization: `Bearer ${key}` } }).then(
    (response) => response.status,
    () => "unreachable",
  );
const pidOf = ({ pid }, pattern) =>
  execSync(`ps -ww -o pid=,args= -p ${descendantsOf(pid)} || true`, { encoding: "utf8" })
    .split("\n")
    .filter((line) => pattern.test(line) && !line.includes("hookhaul-wrapper"))
    .map((line) => parseInt(line))[0];

test("a first start shows a key once, and data outlives Ctrl-C", async () => {
  const folder = scratchFolder();
  const first = hookhaul(folder, "start");
  const { key, curl } = await first.ready();
  expect(JSON.parse(pasted(curl))).toMatchObject({ data: [] });
  expect(statSync(join(folder, "data/secrets.json")).mode & 0o777).toBe(0o600);
  await expectRefusal(hookhaul(folder, "start"), /already running/);
  const madeWhileRunning = (await hookhaul(folder, "admin key").ended).stdout.trim();
  expect((await first.ctrlC()).code).toBe(0);

  const madeWhileStopped = (await hookhaul(folder, "admin key").ended).stdout.trim();
  const second = hookhaul(folder, "start");
  const later = await second.ready();
  expect(later.key).toBeUndefined();
  expect(second.output.stdout).toContain("hookhaul admin key");
  expect(pasted(later.curl)).not.toBe("");
  const keys = [key, madeWhileRunning, madeWhileStopped, `${key}x`];
  expect(await Promise.all(keys.map((each) => statusWith(later.url, each)))).toEqual([200, 200, 200, 401]);
  await second.endBy(() => process.kill(second.pid, "SIGKILL"));

  await expectRefusal(hookhaul(folder, "start", { HOOKHAUL_SECRET: SECRET }), /not the master key/);
  renameSync(join(folder, "data/secrets.json"), join(folder, "lost.json"));
  await expectRefusal(hookhaul(folder, "start"), /secrets.json is missing/);
});

test("whatever crashes is started again, and all of it ends with npm", async () => {
  const folder = scratchFolder();
  const { start } = JSON.parse(readFileSync("package.json", "utf8")).scripts;
  const scripts = { build: "true", start: start.replace("bin/hookhaul.js", BIN) };
  writeFileSync(join(folder, "package.json"), JSON.stringify({ scripts }));
  const npm = run(folder, ["npm", "start"]);
  const { url, key } = await npm.ready();

  for (const pattern of [/web\.js/, /worker\.js/, /(redis|valkey)-server/, /postgres -D/]) {
    const crashed = pidOf(npm, pattern);
    process.kill(crashed, "SIGKILL");
    await expect.poll(() => pidOf(npm, pattern) ?? crashed).not.toBe(crashed);
  }
  await expect.poll(() => statusWith(url, key)).toBe(200);
  expect(npm.output.stderr).toContain("The worker process has stopped; starting it again");
  await npm.endBy(() => process.kill(npm.pid, "SIGKILL"));
});

test("the servers outlast a slow drain when the launcher is killed, and the next start waits for it", async () => {
  const folder = scratchFolder();
  const first = hookhaul(folder, "start");
  await first.ready();
  const worker = pidOf(first, /worker\.js/);
  const postgres = pidOf(first, /postgres -D/);
  process.kill(worker, "SIGSTOP");
  let second;
  await first.endBy(async () => {
    try {
      process.kill(first.pid, "SIGKILL");
      second = hookhaul(folder, "start");
      await expect.poll(() => second.output.stderr).toContain("Waiting for the previous run");
      expect(stillRunning([postgres])).toEqual([postgres]);
    } finally {
      process.kill(worker, "SIGCONT");
    }
  });
  const { url } = await second.ready();
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
});

test("a busy port gets one sentence, and the first key waits for the start that works", async () => {
  const folder = scratchFolder();
  const blocker = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void blocker.close());
  await once(blocker, "listening");
  const { port } = blocker.address();
  const env = { REDIS_URL: sharedServers().redisUrl };
  await expectRefusal(hookhaul(folder, "start", { ...env, PORT: port }), new RegExp(`${port}.*PORT`));

  const { url, key } = await hookhaul(folder, "start", env).ready();
  expect(await statusWith(url, key)).toBe(200);
  expect(Object.keys(JSON.parse(readFileSync(join(folder, "data/ports.json"), "utf8")))).toEqual([
    "postgres",
  ]);
});

test("with only DATABASE_URL Redis is private, and the environment wins over .env", async () => {
  const folder = scratchFolder();
  const database = await createDatabase({ empty: true });
  onTestFinished(database.drop);
  const adminKey = "an-admin-key-of-32-characters-or-more";
  writeFileSync(
    join(folder, ".env"),
    `PORT=overruled\nDATABASE_URL=${database.url}\nHOOKHAUL_SECRET=${SECRET}\nHOOKHAUL_ADMIN_KEY=${adminKey}`,
  );
  const launcher = hookhaul(folder, "start");
  const { url } = await launcher.ready();
  expect(await statusWith(url, adminKey)).toBe(200);
  expect(launcher.output.stdout).not.toContain(adminKey);
  expect(Object.keys(JSON.parse(readFileSync(join(folder, "data/ports.json"), "utf8")))).toEqual(["redis"]);
});

test.each([
  ["start", { PORT: "http" }, /PORT.*whole number/],
  ["start", { DATABASE_URL: "postgres://127.0.0.1/unused" }, /HOOKHAUL_SECRET/],
  ["start", { HOOKHAUL_DATA_DIR: BIN }, /Cannot keep data in .*HOOKHAUL_DATA_DIR/],
  ["admin key", {}, /There is no database in/],
  ["web", {}, /Set DATABASE_URL/],
  ["worker", { HOOKHAUL_LOG_LEVEL: "loud" }, /HOOKHAUL_LOG_LEVEL/],
])("hookhaul %s with %o gets one sentence", (command, env, words) =>
  expectRefusal(hookhaul(scratchFolder(), command, env), words),
);

test.runIf(process.getuid() === 0)("root is told when Postgres could not reach the data folder", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "home"), 0o700);
  const env = { HOOKHAUL_DATA_DIR: join(folder, "home/data") };
  await expectRefusal(hookhaul(folder, "start", env), /no other user can reach/);
  expect(statSync(join(folder, "home")).mode & 0o777).toBe(0o700);
});
