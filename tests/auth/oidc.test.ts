import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { expect, test } from "vitest";
import { otherSite } from "@/tests/browser/other-site";
import { useProduct } from "@/tests/support";
import { newEmail, tokenOf, cookieClient } from "@/tests/support/users";

const CLIENT_SECRET = "the client's secret";
const keys = {
  RS256: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  EdDSA: generateKeyPairSync("ed25519"),
};
const signWith =
  (digest, { privateKey }) =>
  (text) =>
    sign(digest, Buffer.from(text), { key: privateKey, dsaEncoding: "ieee-p1363" });

/** It lists several algorithms, as Keycloak does, and returns the code as the ID token. */
const issuer = await otherSite(async (request, response) => {
  const form = new URLSearchParams((await request.toArray()).join(""));
  const documents = {
    "/.well-known/openid-configuration": {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/jwks`,
      id_token_signing_alg_values_supported: [...Object.keys(keys), "none"],
    },
    "/jwks": { keys: Object.values(keys).map(({ publicKey }) => publicKey.export({ format: "jwk" })) },
    "/token": { token_type: "Bearer", access_token: "unused", id_token: form.get("code") },
  };
  response.setHeader("content-type", "application/json").end(JSON.stringify(documents[request.url]));
});
const product = useProduct({
  workers: 0,
  env: {
    HOOKHAUL_OIDC_ISSUER: issuer,
    HOOKHAUL_OIDC_CLIENT_ID: "hookhaul",
    HOOKHAUL_OIDC_CLIENT_SECRET: CLIENT_SECRET,
  },
});

test.each([
  ["RS256", 200, signWith("sha256", keys.RS256)],
  ["ES256", 200, signWith("sha256", keys.ES256)],
  ["EdDSA", 200, signWith(null, keys.EdDSA)],
  ["ES256", 401, signWith("sha256", generateKeyPairSync("ec", { namedCurve: "P-256" }))],
  ["HS256", 401, (text) => createHmac("sha256", CLIENT_SECRET).update(text).digest()],
  ["none", 401, () => ""],
])("an ID token signed with %s leads to a %i", async (alg, status, signatureOf) => {
  const email = newEmail();
  const { link } = await product.admin.users.invite({ email, role: "support" });
  const browser = cookieClient(product);
  const { json } = await browser.auth("signin/oidc", { token: tokenOf(link) });
  const { state, nonce } = Object.fromEntries(new URL(json.url).searchParams);

  const iat = Math.floor(Date.now() / 1000);
  const claims = { iss: issuer, aud: "hookhaul", sub: email, nonce, iat, exp: iat + 600 };
  const encode = (part) => Buffer.from(part).toString("base64url");
  const signed = [{ alg }, claims].map((part) => encode(JSON.stringify(part))).join(".");
  const code = `${signed}.${encode(signatureOf(signed))}`;
  await browser.call("GET", `/api/auth/callback/oidc?${new URLSearchParams({ state, code })}`);
  expect((await browser.me()).status).toBe(status);
});
