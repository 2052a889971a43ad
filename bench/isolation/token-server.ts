import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const GRANT = JSON.stringify({ access_token: "bench", token_type: "Bearer" });

/** Gives the settings with which an endpoint asks it for tokens. */
export async function startTokenServer({ answers }: { answers: boolean }) {
  const server = createServer((_request, response) => answers && response.end(GRANT));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    oauth2: { token_url: `http://127.0.0.1:${port}/token`, client_id: "bench", client_secret: "bench" },
    stop: async () => server.close().closeAllConnections(),
  };
}
