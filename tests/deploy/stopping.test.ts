import { once } from "node:events";
import { connect } from "node:net";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { terminalFor } from "@/tests/cli/support";
import { useProduct } from "@/tests/support";

const product = useProduct({ workers: 0 });

test("on SIGTERM an upload in progress gets a response, and a stalled upload is closed", async () => {
  const web = await product.hookhaul.startWeb();
  const body = JSON.stringify({ tenant: (await product.newTenant()).id, type: "order.created", data: {} });
  async function beginUpload() {
    const socket = connect(web.port, "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    socket.write(
      `POST /v1/events HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${product.hookhaul.adminKey}\r\n` +
        `expect: 100-continue\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    await once(socket, "data");
    return socket;
  }
  const [slow] = await Promise.all([beginUpload(), beginUpload()]);

  web.signal("SIGTERM");
  await expect.poll(product.hookhaul.logs).toContain("draining");
  slow.write(body);
  expect(String(await once(slow, "data"))).toMatch(/^HTTP\/1.1 202/);
  expect(await web.exited).toMatchObject({ code: 0 });
  expect(product.loggedErrors()).toEqual([]);
});

test("SIGTERM ends a process whose migration is waiting for a lock", async () => {
  await product.sql("DELETE FROM _prisma_migrations WHERE migration_name LIKE '%kept_reply_quotes'");
  const dump = new pg.Client(product.hookhaul.databaseUrl).on("error", () => {});
  await dump.connect();
  onTestFinished(() => dump.end());
  await dump.query("BEGIN; LOCK TABLE kept_replies IN ACCESS SHARE MODE");

  const { pid, output, ended } = terminalFor(product).start("worker");
  await expect.poll(() => output.stderr).toContain("is waiting for a lock");
  process.kill(pid, "SIGTERM");
  expect(await ended).toMatchObject({ code: 0 });
});
