import { generateKeyPairSync, sign } from "node:crypto";
import { build } from "esbuild";
import { Webhook, WebhookAsymmetric } from "standardwebhooks";
import { expect, test } from "vitest";
import { challengeResponse, verify } from "@/sdk";

const secretOf = (text) => `whsec_${btoa(text)}`;
const secret = secretOf("twenty-four bytes of key");
const body = '{"type": "a", "data": {"id": 820982911946154508, "name": "Zoë"}}';
const now = new Date("2027-01-01T00:00:00Z");

const headersFor = (at = now, signer = new Webhook(secret)) => ({
  "Webhook-Id": "evt_1",
  "webhook-timestamp": String(at / 1000),
  "webhook-signature": `v2,later v1,!! ${signer.sign("evt_1", at, body)}`,
  "content-length": String(Buffer.byteLength(body)),
});
const check = (changes) => verify({ body, headers: headersFor(), secret, now, ...changes });

test.each([
  ["text", {}],
  ["a Buffer", { body: Buffer.from(body) }],
  [
    "an ArrayBuffer and Headers",
    { body: new TextEncoder().encode(body).buffer, headers: new Headers(headersFor()) },
  ],
  ["one of several secrets", { secret: [secretOf("another one"), `${secret}\n`] }],
  ["a secret pasted with its version", { secret: `v1,${secret}` }],
  ["a secret without the prefix", { secret: "twenty-four bytes of key" }],
])("accepts the stock library's signature, given %s", async (_name, changes) => {
  expect(await check(changes)).toEqual({ id: "evt_1", sentAt: now, text: body, payload: JSON.parse(body) });
});

test.each([
  ["wrong_signature", { secret: secretOf("another one") }],
  ["wrong_signature", { secret: [] }],
  ["wrong_signature", { body: body.replace("508", "509") }],
  ["wrong_signature", { headers: { ...headersFor(), "Webhook-Id": "evt_2" } }],
  ["wrong_signature", { headers: { ...headersFor(), "webhook-signature": "v1," } }],
  ["wrong_signature", { headers: headersFor(new Date(0), new Webhook(secretOf("another one"))) }],
  ["stale_timestamp", { headers: headersFor(new Date(+now - 301_000)) }],
  ["stale_timestamp", { headers: headersFor(new Date(+now + 301_000)) }],
  ["parsed_body", { body: JSON.parse(body) }],
  ["parsed_body", { body: undefined }],
  ["parsed_body", { body: JSON.stringify(JSON.parse(body)) }],
  ["missing_header", { headers: {} }],
])("rejects with %s (case %#)", async (reason, changes) => {
  await expect(check(changes)).rejects.toMatchObject({ name: "VerificationError", reason });
});

test.each([undefined, "", "whsec_", "whsec_*", "whpk_AAAA"])(
  "blames the receiver for the secret %j",
  (secret) => expect(check({ secret })).rejects.toBeInstanceOf(TypeError),
);

test("checks an Ed25519 signature, and takes no HMAC that is keyed by the public key", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const raw = Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url").toString("base64");
  const signer = {
    sign: (id, at, text) =>
      `v1a,${sign(null, Buffer.from(`${id}.${at / 1000}.${text}`), privateKey).toString("base64")}`,
  };
  const signed = { secret: `whpk_${raw}`, headers: headersFor(now, signer) };
  expect((await check(signed)).id).toBe("evt_1");
  for (const changes of [
    { body: body.replace("508", "509") },
    { headers: headersFor(now, new Webhook(`whsec_${raw}`)) },
  ]) {
    await expect(check({ ...signed, ...changes })).rejects.toMatchObject({ reason: "wrong_signature" });
  }
});

test("answers a challenge as the stock library does", async () => {
  const [challenge, publicKey] = [btoa("a challenge"), `whpk_${btoa("p".repeat(32))}`];
  expect(await challengeResponse({ challenge, secret })).toBe(
    new Webhook(secret).endpointVerificationResponse(challenge),
  );
  expect(await challengeResponse({ challenge, secret: publicKey, endpointId: "ep_1" })).toBe(
    new WebhookAsymmetric("ep_1", [publicKey]).endpointVerificationResponse(challenge),
  );
  await expect(challengeResponse({ challenge, secret: publicKey })).rejects.toThrow("endpointId");
});

test("the built SDK holds no server code, and bundles for a browser", async () => {
  const { metafile } = await build({
    entryPoints: ["sdk/index.ts"],
    bundle: true,
    platform: "browser",
    write: false,
    metafile: true,
  });
  const foreign = Object.keys(metafile.inputs).filter(
    (file) => !/^(sdk|lib\/contract)\/|node_modules\/zod\//.test(file),
  );
  expect(foreign).toEqual([]);
});
