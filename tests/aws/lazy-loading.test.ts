import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startProduct, startReceiver } from "@/tests/support";

/** The bundler names each file that it includes in a comment. */
const BUNDLED_PACKAGE = /^\/\/ \S*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm;
const CLIENTS = /^(@platformatic|@aws-sdk|@smithy|aws4fetch)/;

const packagesIn = (files) =>
  files.flatMap((file) => [...readFileSync(file, "utf8").matchAll(BUNDLED_PACKAGE)].map(([, name]) => name));

test("a process with no source loads no Kafka or AWS code", async () => {
  const coverage = mkdtempSync(join(tmpdir(), "hookhaul-coverage-"));
  onTestFinished(() => rmSync(coverage, { recursive: true }));
  const product = await startProduct({ env: { NODE_V8_COVERAGE: coverage } });
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver);
  await tenant.publish();
  await receiver.received(1);
  await product.admin.sources.list();
  const { webs, workers } = product.hookhaul;
  await Promise.all([...webs, ...workers].map((each) => each.stop()));

  const scripts = readdirSync(coverage)
    .flatMap((name) => JSON.parse(readFileSync(join(coverage, name), "utf8")).result)
    .flatMap(({ url }) => (url.startsWith("file:") ? fileURLToPath(url) : []));
  expect(scripts).toEqual(
    expect.arrayContaining(["web", "worker"].map((name) => expect.stringContaining(`dist/${name}.js`))),
  );
  expect(packagesIn(scripts).filter((name) => CLIENTS.test(name))).toEqual([]);

  const bundles = readdirSync("dist").flatMap((name) => (name.endsWith(".js") ? join("dist", name) : []));
  expect(packagesIn(bundles)).toEqual(
    expect.arrayContaining(["@platformatic/kafka", "@aws-sdk/credential-providers", "aws4fetch"]),
  );
});
