import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** Brief, so that the bystanders too ask for tokens during a visit. */
const GRANT = JSON.stringify({ access_token: "bench", token_type: "Bearer", expires_in: 3 });

export async function serve(answer: (response: ServerResponse) => unknown) {
  const server = createServer((_request, response) => answer(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { origin: `http://127.0.0.1:${port}`, stop: async () => server.close().closeAllConnections() };
}

/** Gives the settings with which an endpoint asks it for tokens. */
export async function startTokenServer({ answers }: { answers: boolean }) {
  const { origin, stop } = await serve((response) => answers && response.end(GRANT));
  return { oauth2: { token_url: `${origin}/token`, client_id: "bench", client_secret: "bench" }, stop };
}
