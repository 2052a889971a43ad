/** Checks the `v1a` signature, which needs no library and no endpoint id. */
export const ED25519_SNIPPET = String.raw`import { createPublicKey, verify } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const bytes = Buffer.from(process.env.WEBHOOK_PUBLIC_KEY.slice("whpk_".length), "base64");
const jwk = { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") };
const key = createPublicKey({ format: "jwk", key: jwk });

function isValid(headers, body) {
  const timestamp = headers["webhook-timestamp"];
  const isFresh = Math.abs(Date.now() / 1000 - timestamp) < 300;
  const head = headers["webhook-id"] + "." + timestamp + ".";
  const signed = Buffer.concat([Buffer.from(head), body]);
  return isFresh && (headers["webhook-signature"] ?? "")
    .split(" ")
    .filter((entry) => entry.startsWith("v1a,"))
    .some((entry) => verify(null, signed, key, Buffer.from(entry.slice(4), "base64")));
}

createServer(async (request, response) => {
  const body = await buffer(request).catch(() => null);
  if (!body || !isValid(request.headers, body)) {
    return response.writeHead(400).end("Bad signature");
  }
  console.log(JSON.parse(body));
  response.writeHead(204).end();
}).listen(process.env.PORT ?? 8080, process.env.HOST ?? "127.0.0.1");
`;
