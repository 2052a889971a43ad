import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { findOrInstall, hookhaulHome } from "@/cli/launcher/servers/install";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { binFoldersIn, systemFolders } from "@/cli/launcher/servers/programs";
import { SNIPPETS } from "@/components/receivers/snippets";
import { receiverOf } from "@/components/receivers/snippets/receiver";
import { useProduct } from "@/tests/support";

const product = useProduct();
const run = promisify(execFile);
const cwd = mkdtempSync(join(tmpdir(), "receivers-"));
afterAll(() => rmSync(cwd, { recursive: true }));

/** The folder of a program, which is installed first if it is missing. */
function folderOf(executable, conda, apt) {
  const programs = join(hookhaulHome(), "programs");
  const folders = () => [...systemFolders(), ...binFoldersIn(programs, new RegExp(`^${conda}`))];
  const packages = { conda, apt, brew: conda };
  return dirname(
    findOrInstall({ title: executable, executables: [executable], accepts: () => true, packages }, folders),
  );
}

async function pythonWithCryptography() {
  const venv = join(hookhaulHome(), "clients", "receiver-snippets");
  await run(join(folderOf("python3", "python", "python3-venv"), "python3"), ["-m", "venv", venv]);
  await run(join(venv, "bin", "pip"), ["install", "--quiet", "cryptography"]);
  return join(venv, "bin");
}

const TOOLCHAINS = {
  "Node.js": () => dirname(process.execPath),
  Python: pythonWithCryptography,
  Go: () => folderOf("go", "go", "golang-go"),
};

const ENDPOINTS = {
  envelope: {},
  raw: { config: { format: "raw" } },
  CloudEvents: { config: { format: "cloudevents" } },
  "binary CloudEvents": { config: { format: "cloudevents-binary" } },
  Slack: { config: { transformation: { preset: "slack" } } },
  batches: { config: { batch: { max_events: 2 } } },
  "CloudEvents batches": { config: { format: "cloudevents", batch: { max_events: 2 } } },
  "a legacy signature": {
    secret: "their old secret!",
    config: { format: "raw", legacy_signature: "stripe" },
  },
  "verification by GET": { verify_url: true },
  "verification by a test event": { verify_url: "post", config: { batch: { max_events: 2 } } },
  "verification by handshake": { verify_url: "handshake" },
  "Ed25519 and verification by handshake": { signature_algorithm: "ed25519", verify_url: "handshake" },
  Ed25519: { signature_algorithm: "ed25519" },
  "Ed25519 and batches": { signature_algorithm: "ed25519", config: { batch: { max_events: 2 } } },
  "Ed25519 and raw": { signature_algorithm: "ed25519", config: { format: "raw" } },
};

/** Saves the snippet and runs it as its own comment says. Returns a function that gives its output so far. */
function startSnippet(code, env) {
  const [, command, file] = /^(?:\/\/|#) (.* (receiver\.\w+))$/m.exec(code);
  writeFileSync(join(cwd, file), code);
  const child = spawn("sh", ["-c", command], { cwd, env: { ...process.env, ...env }, detached: true });
  onTestFinished(() => void (child.exitCode ?? process.kill(-child.pid, "SIGKILL")));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  return () => output;
}

describe.each(Object.keys(TOOLCHAINS))("the %s receiver", (language) => {
  let toolchain;

  test.each(Object.keys(ENDPOINTS))(
    "accepts deliveries with %s, and only from its endpoint",
    async (name) => {
      const PATH = (await (toolchain ??= TOOLCHAINS[language]())) + delimiter + process.env.PATH;
      const [tenant, port] = [await product.newTenant(), await findFreePort()];
      const url = `http://127.0.0.1:${port}/any/path`;
      const endpoint = await tenant.endpoint({ url }, ENDPOINTS[name]);
      const { id, secret, public_key, verify_url } = endpoint;
      const code = SNIPPETS[language](receiverOf(endpoint));
      const key = public_key ? { WEBHOOK_PUBLIC_KEY: public_key } : { WEBHOOK_SECRET: secret };
      const output = startSnippet(code, { PATH, PORT: port, CGO_ENABLED: "0", ...key });

      const headers = {
        "webhook-timestamp": String(Math.floor(Date.now() / 1000)),
        "webhook-signature": "v1 v1,! v1a,a v1a,",
      };
      const forge = () => fetch(url, { method: "POST", headers, body: "{}" });
      await expect.poll(() => forge().then(({ status }) => status, output), { timeout: 120_000 }).toBe(400);

      if (verify_url)
        expect(await product.admin.endpoints.verify({ id })).toMatchObject({ status_reason: null });

      const events = await tenant.publishMany(2, (n) => ({ data: [{ city: "Zürich" }, null][n] }));
      for (const event of events) await expect.poll(output).toContain(`${event.id} order.created`);
      expect(await tenant.settled()).toMatchObject([{ status: "delivered" }, { status: "delivered" }]);

      await product.admin.endpoints.rotateSecret({ id });
      expect((await product.admin.endpoints.test({ id })).http_status).toBe(204);
      await product.admin.endpoints.rotateSecret({ id, grace_s: 0 });
      expect((await product.admin.endpoints.test({ id })).http_status).toBe(400);
    },
  );
});
