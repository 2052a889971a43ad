import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { scrape } from "@/tests/metrics/support";
import { startProduct } from "@/tests/support";
import { program } from "@/tests/harness/programs";

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync(program("promtool"), args, { input, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

test("each alert fires when it should, and only then", () => {
  const { status, output } = promtool(["test", "rules", "tests/deploy/alert-cases.yaml"]);
  expect(status, output).toBe(0);
});

test("the dashboard's queries are valid PromQL", async () => {
  const { panels } = JSON.parse(readFileSync("deploy/monitoring/dashboard.json", "utf8"));
  const rules = panels
    .flatMap(({ targets }) => targets)
    .map(({ expr }, n) => ({ record: `panel${n}`, expr: expr.replaceAll("$__rate_interval", "1m") }));
  const folder = await mkdtemp(join(tmpdir(), "hookhaul-rules-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "rules.yaml"), stringify({ groups: [{ name: "dashboard", rules }] }));
  const { status, output } = promtool(["check", "rules", join(folder, "rules.yaml")]);
  expect(status, output).toBe(0);
});

test("promtool can read both processes' metrics, and finds no fault with Hookhaul's own", async () => {
  const product = await startProduct();
  await (await product.newTenant()).publish();
  for (const process of [...product.hookhaul.webs, ...product.hookhaul.workers]) {
    const { text } = await scrape(product, process);
    expect(text).toContain("hookhaul_oldest_due_seconds");
    const { output } = promtool(["check", "metrics"], text);
    expect(output.split("\n").filter((line) => line && !line.startsWith("nodejs_"))).toEqual([]);
  }
});
