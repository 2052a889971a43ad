import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll } from "vitest";

/** A server for a whole test file. To a browser, localhost is another site than Hookhaul's 127.0.0.1. */
export async function otherSite(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => server.close().closeAllConnections());
  return `http://localhost:${server.address().port}`;
}
