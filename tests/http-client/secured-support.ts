import http2 from "node:http2";
import { expect } from "vitest";
import { startReceiver } from "@/tests/support";
import { issue } from "./certificates";
import { listen } from "./support";

export const root = await issue();
export const intermediate = await issue({ issuer: root });
export const server = await issue({ issuer: intermediate, names: ["127.0.0.1"] });
export const [alice, bob] = await Promise.all(
  ["alice", "bob"].map((name) => issue({ issuer: intermediate, names: [name] })),
);
export const tlsOf = ({ cert, key }) => ({
  client_cert: cert + intermediate.cert,
  client_key: key,
  ca: root.cert,
});

/** Speaks both versions of HTTP, asks for a client certificate, and notes who called on which connection. */
export async function secureReceiver(answer = (_request, response) => response.end(), options = {}) {
  const [seen, resumed] = [[], []];
  const tls = { key: server.key, cert: server.cert + intermediate.cert, ca: root.cert, requestCert: true };
  const listening = http2.createSecureServer({
    ...tls,
    allowHTTP1: true,
    rejectUnauthorized: false,
    ...options,
  });
  listening.on("secureConnection", (socket) => resumed.push(socket.isSessionReused()));
  listening.on("request", (request, response) => {
    const { url, headers, httpVersion, socket } = request.resume();
    const client = socket.getPeerCertificate().subjectaltname?.slice(4);
    seen.push({ url, headers, httpVersion, client, port: socket.remotePort });
    answer(request, response);
  });
  const { port } = await listen(listening);
  return { seen, resumed, url: `https://127.0.0.1:${port}` };
}

/** Numbers its tokens, and names the client in each. */
export async function tokenServer(fields = {}) {
  const issuer = await startReceiver(({ headers }) => {
    const access_token = `${atob(headers.authorization.slice(6)).split(":")[0]}-token-${issuer.requests.length}`;
    return { status: 200, body: JSON.stringify({ access_token, token_type: "bearer", ...fields }) };
  });
  return Object.assign(issuer, {
    oauth2: { token_url: issuer.url, client_id: "hooks", client_secret: "the secret" },
  });
}

export async function endpointOf(product, receiver, config, fields = {}) {
  const tenant = await product.newTenant();
  const { id, ...created } = await tenant.endpoint(receiver, { config, ...fields });
  const { endpoints } = product.admin;
  return {
    id,
    created,
    tenant,
    test: () => endpoints.test({ id }),
    patch: (patch) => endpoints.update({ id, ...patch }),
  };
}

export const refusal = (field, words) => ({ errors: [{ field, message: expect.stringContaining(words) }] });
export const failure = (error_type, words) => ({ error_type, error: expect.stringContaining(words) });
