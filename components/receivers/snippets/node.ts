import type { Receiver } from "./receiver";

const HMAC = `const secret = process.env.WEBHOOK_SECRET;
const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice(6), "base64") : secret;

function matches(signature, signed) {
  const expected = createHmac("sha256", key).update(signed).digest();
  return signature.length === expected.length && timingSafeEqual(signature, expected);
}`;

const ED25519 = `const x = Buffer.from(process.env.WEBHOOK_PUBLIC_KEY.slice(5), "base64").toString("base64url");
const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });

const matches = (signature, signed) => verify(null, signed, key, signature);`;

const HANDLERS = {
  event: `const event = JSON.parse(body);
  console.log(event.id, event.type, event.data);`,
  batch: `for (const event of JSON.parse(body)) {
    console.log(event.id, event.type, event.data);
  }`,
  other: `const { "webhook-id": id, "webhook-event-type": type } = request.headers;
  console.log(id, type, JSON.parse(body));`,
};

export const node = ({ body, ed25519 }: Receiver) => `// node receiver.mjs
import { ${ed25519 ? "createPublicKey, verify" : "createHmac, timingSafeEqual"} } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

${ed25519 ? ED25519 : HMAC}

function isValid(headers, body) {
  const timestamp = headers["webhook-timestamp"];
  const isFresh = Math.abs(Date.now() / 1000 - timestamp) < 300;
  const head = headers["webhook-id"] + "." + timestamp + ".";
  const signed = Buffer.concat([Buffer.from(head), body]);
  return isFresh && (headers["webhook-signature"] ?? "").split(" ").some((entry) => {
    const [version, signature = ""] = entry.split(",");
    return version === "${ed25519 ? "v1a" : "v1"}" && matches(Buffer.from(signature, "base64"), signed);
  });
}

createServer(async (request, response) => {
  const body = await buffer(request).catch(() => null);
  if (!body || !isValid(request.headers, body)) {
    return response.writeHead(400).end("Bad signature");
  }
  ${HANDLERS[body]}
  response.writeHead(204).end();
}).listen(process.env.PORT ?? 8080, "127.0.0.1");
`;
