import { createPrivateKey, generateKeyPairSync, hash, X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { MASK } from "@/lib/contract/limits";
import { useProduct } from "@/tests/support";
import { issue } from "./certificates";
import {
  alice,
  bob,
  endpointOf,
  failure,
  intermediate,
  refusal,
  root,
  secureReceiver,
  server,
  tlsOf,
  tokenServer,
} from "./secured-support";

// Tokens and connections are cached in each worker, so counting them needs a single worker.
const product = useProduct();

test("mutual TLS, a private CA and a pin serve verifications, tests and deliveries", async () => {
  const echo = ({ url }, response) => response.end(url.split("challenge=")[1]);
  const receiver = await secureReceiver(echo, { rejectUnauthorized: true });
  const endpoint = await endpointOf(product, receiver, {}, { verify_url: true });
  expect(await endpoint.test()).toMatchObject(failure("certificate_untrusted", "tls.ca"));
  await endpoint.patch({ config: { tls: { ca: bob.cert } } });
  expect(await endpoint.test()).toMatchObject(failure("certificate_untrusted", "(CA) in tls.ca"));
  await endpoint.patch({ config: { tls: { ca: intermediate.cert } } });
  expect(await endpoint.test()).toMatchObject(failure("tls_failure", "tls.client_cert"));
  expect((await endpoint.patch({ config: { tls: tlsOf(alice) } })).status).toBe("active");

  const { publicKey, fingerprint256 } = new X509Certificate(server.cert);
  const pin = hash("sha256", publicKey.export({ type: "spki", format: "der" }), "base64");
  await endpoint.patch({ config: { tls: { pin_sha256: "ab".repeat(32) } } });
  expect(await endpoint.test()).toMatchObject(failure("certificate_pin_mismatch", pin));
  for (const pin_sha256 of [`sha256 Fingerprint=${fingerprint256}`, ["ab".repeat(32), `sha256//${pin}`]]) {
    await endpoint.patch({ config: { tls: { pin_sha256 } } });
    expect((await endpoint.test()).error).toBeNull();
  }
  await endpoint.tenant.publish();
  expect(await endpoint.tenant.settled()).toMatchObject([{ status: "delivered" }]);
  expect(receiver.seen.map(({ client }) => client)).toEqual(Array(4).fill("alice"));
});

test.each([false, true])(
  "tenants on one host share no certificate, token, connection or session (http2: %s)",
  async (http2) => {
    const [receiver, issuer] = [await secureReceiver(), await tokenServer()];
    // The second has the very same credentials as the first.
    const identities = [tlsOf(alice), tlsOf(alice), tlsOf(bob), { ca: root.cert }];
    const tenants = [];
    for (const [n, tls] of identities.entries()) {
      const config = { tls, oauth2: issuer.oauth2, http2, max_concurrency: 1 };
      const { tenant } = await endpointOf(product, { url: `${receiver.url}/${n}` }, config);
      await tenant.publish();
      await expect.poll(() => receiver.seen.length).toBe(tenants.push(tenant));
    }
    await Promise.all(tenants.map((tenant) => tenant.publishMany(5)));
    await expect.poll(() => receiver.seen.length).toBe(24);

    const ways = receiver.seen.map(({ url, client, headers }) => `${url} ${client} ${headers.authorization}`);
    const expected = ["alice", "alice", "bob", undefined].map(
      (name, n) => `/${n} ${name} Bearer hooks-token-${n + 1}`,
    );
    expect([...new Set(ways)]).toEqual(expected);
    expect(new Set(receiver.seen.map(({ url, port }) => url + port)).size).toBe(4);
    expect(receiver.resumed).toEqual([false, false, false, false]);
    expect(receiver.seen[0].httpVersion).toBe(http2 ? "2.0" : "1.1");
  },
);

test("PEM is read however it was pasted, or rejected by its cause", async () => {
  const clean = tlsOf(alice);
  const endpoint = await endpointOf(
    product,
    { url: "https://127.0.0.1:1/" },
    { tls: clean },
    { event_types: [] },
  );
  const before = await endpoint.patch({});
  for (const paste of [
    (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`,
    (pem) => `Bag Attributes\nsubject=CN = x\n${pem.replace(/^/gm, "  \t")}\n\n`,
    (pem) => JSON.stringify(pem.replaceAll("\n", "\r\n")).replaceAll("/", "\\/"),
    (pem) => pem.replaceAll("\n", " "),
    (pem) => pem.replaceAll("\n", ""),
    (pem) => pem.replace(/^/gm, "> "),
    (pem) =>
      pem
        .split(/(?=-----BEGIN)/)
        .reverse()
        .join(""),
  ]) {
    const tls = Object.fromEntries(Object.entries(clean).map(([name, pem]) => [name, paste(pem)]));
    expect(await endpoint.patch({ config: { tls } })).toEqual(before);
  }

  const key = createPrivateKey(alice.key);
  const locked = (type) => key.export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "pass" });
  const weak = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });
  const expired = await issue({ issuer: root, names: ["old"], notAfter: new Date("2024-05-03T12:00:00Z") });
  for (const [member, words, value, rest] of [
    ["client_key", "passphrase", locked("pkcs8")],
    ["client_key", "passphrase", locked("sec1")],
    ["client_key", "does not belong", bob.key],
    ["client_key", "1024 bits", weak],
    ["client_key", "a CERTIFICATE block", alice.cert],
    ["client_key", "Provide the private key", null],
    ["client_cert", "expired on 2024-05-03", expired.cert, { client_key: expired.key }],
    ["client_cert", "truncated", alice.cert.slice(0, 200)],
    ["ca", "Certificate 2 is damaged", root.cert + bob.cert.replace(/\n.{64}/, "")],
    ["ca", "Base64", btoa(root.cert)],
    ["ca", "no BEGIN line", "/etc/ssl/ca.pem"],
    ["pin_sha256", "SHA-1", "ab".repeat(20)],
  ]) {
    const patched = endpoint.patch({ config: { tls: { [member]: value, ...rest } } });
    await expect(patched).rejects.toMatchObject(refusal(`config.tls.${member}`, words));
  }
  const oauth2 = { token_url: "https://127.0.0.1:1/", client_id: "a", client_secret: "b" };
  for (const [field, words, patch] of [
    ["url", "Plain HTTP", { url: "http://127.0.0.1:1/", config: { tls: clean } }],
    ["config.oauth2", "pull endpoint", { kind: "pull", config: { oauth2 } }],
    ["config.oauth2", "Authorization", { config: { oauth2, headers: { Authorization: "x" } } }],
    ["config.oauth2.client_id", "required", { config: { oauth2: { ...oauth2, client_id: null } } }],
    [
      "config.oauth2.client_secret",
      "no stored value",
      { config: { oauth2: { ...oauth2, client_secret: MASK } } },
    ],
  ]) {
    await expect(endpoint.patch(patch)).rejects.toMatchObject(refusal(field, words));
  }
});
