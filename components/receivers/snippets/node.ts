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

const ECHO = `if (request.method === "GET") {
    const challenge = new URLSearchParams(request.url.split("?")[1]).get("challenge");
    return response.setHeader("content-type", "text/plain").end(challenge);
  }
  `;

const handshake = (
  ed25519: boolean,
  endpointId?: string,
) => `const challenge = request.headers["webhook-challenge"];
  if (challenge) {
    const seed = ${ed25519 ? `Buffer.concat([Buffer.from(x, "base64url"), Buffer.from(".${endpointId}")])` : "key"};
    const derived = createHmac("sha256", seed).update("wev-v1").digest();
    const proof = createHmac("sha256", derived).update(challenge).digest("base64");
    return response.writeHead(204, { "webhook-challenge-response": "${ed25519 ? "v2a" : "v1"}," + proof }).end();
  }
  `;

export const node = ({ body, ed25519, verifyUrl, endpointId }: Receiver) => `// node receiver.mjs
import { ${ed25519 ? `${verifyUrl === "handshake" ? "createHmac, " : ""}createPublicKey, verify` : "createHmac, timingSafeEqual"} } from "node:crypto";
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
  ${verifyUrl === true ? ECHO : ""}const body = await buffer(request).catch(() => null);
  if (!body || !isValid(request.headers, body)) {
    return response.writeHead(400).end("Bad signature");
  }
  ${verifyUrl === "handshake" ? handshake(ed25519, endpointId) : ""}${HANDLERS[body]}
  response.writeHead(204).end();
}).listen(process.env.PORT ?? 8080, "127.0.0.1");
`;
