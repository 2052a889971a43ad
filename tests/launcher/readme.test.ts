import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { findFreePort } from "@/cli/servers/ports";
import { startProduct } from "@/tests/support";

test("the README's lines deliver a verified webhook", async () => {
  const { hookhaul } = await startProduct();
  const [, lines] = /```sh\n(SECRET=.*?)```/s.exec(readFileSync("README.md", "utf8"));
  const script = lines
    .replaceAll("http://127.0.0.1:3000", hookhaul.url)
    .replaceAll("4000", await findFreePort());
  const shell = spawn("bash", ["-c", `${script}\nwait`], {
    env: { PATH: process.env.PATH, KEY: hookhaul.adminKey },
    detached: true,
  });
  onTestFinished(() => void process.kill(-shell.pid));
  let output = "";
  shell.stdout.on("data", (chunk) => (output += chunk));

  await expect
    .poll(() => output)
    .toMatch(/^verified \{"id":"evt_\w+","type":"payment.completed".*"data":\{"amount": 4999\}\}$/m);
});
