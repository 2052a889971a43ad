import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadKind } from "@/lib/features/sources/load-kind";
import * as addressClass from "@/lib/platform/http-client/guard/address-class";

const SETTINGS = {
  postgres: (host) => ({ url: `postgres://user@${host}/shop`, table: "outbox" }),
  sqs: (host) => ({
    queue_url: `http://${host}/1/orders`,
    credentials: { access_key_id: "id", secret_access_key: "secret" },
  }),
};

test.each(Object.keys(SETTINGS))(
  "a %s source does not connect to a blocked address, by number or by name",
  async (name) => {
    let connections = 0;
    const server = createServer((socket) => void (connections++, socket.destroy()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const kind = await loadKind(name);
    const connect = (host) => kind.connect(SETTINGS[name](`${host}:${server.address().port}`), {});

    // Loopback stands in for a link-local address, so that a broken guard reaches only this test's server.
    const classify = vi.spyOn(addressClass, "classifyAddress").mockReturnValue("blocked");
    onTestFinished(() => classify.mockRestore());
    for (const host of ["127.0.0.1", "localhost"]) await expect(connect(host)).rejects.toThrow("link-local");
    expect(connections).toBe(0);

    classify.mockRestore();
    await expect(connect("localhost")).rejects.not.toThrow("link-local");
    expect(connections).toBeGreaterThan(0);
  },
);
