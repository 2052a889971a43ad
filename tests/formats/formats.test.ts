import { createHmac, createPublicKey, verify } from "node:crypto";
import { verify as verifyAsGitHub } from "@octokit/webhooks-methods";
import { HTTP } from "cloudevents";
import fc from "fast-check";
import { Webhook, WebhookAsymmetric } from "standardwebhooks";
import Stripe from "stripe";
import { Webhook as SvixWebhook } from "svix";
import { describe, expect, test } from "vitest";
import { newUuid } from "@/lib/contract/ids";
import { FORMATS } from "@/lib/pipeline/delivery/request/formats";
import { messageOf } from "@/lib/pipeline/delivery/request/message";
import { sign, signingKeysOf } from "@/lib/pipeline/delivery/signing/signature";
import { RawJson } from "@/sdk";
import { expectInvalid } from "@/tests/api/helpers";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { endpointOn } from "./support";

const product = useSharedProduct();
const EXACT = '{"b":1, "a":2,"10":0,"id":820982911946154508,"p":1.10,"é":"x\\u0000y"}';
const data = new RawJson(EXACT);

describe("legacy signatures", () => {
  test.each(["an-old-secret", "whsec_b2xkIHN0cmlwZSBzZWNyZXQ"])(
    "Stripe's verifier accepts %s",
    async (secret) => {
      const { deliver } = await endpointOn(product, {
        secret,
        config: { format: "raw", legacy_signature: "stripe" },
      });
      const { body, headers } = await deliver({ data });
      expect(body.toString()).toBe(EXACT);
      const construct = (key) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], key);
      expect(construct(secret)).toMatchObject({ b: 1 });
      expect(() => construct("another-secret")).toThrow(/No signatures found/);
    },
  );

  test("GitHub's verifier keeps the oldest secret until its grace period ends, and Svix's takes any", async () => {
    const config = { legacy_signature: "github", svix_headers: true };
    const { id, secret, receiver, deliver } = await endpointOn(product, { config });
    const accepts = (key, { body, headers }) =>
      verifyAsGitHub(key, body.toString(), headers["x-hub-signature-256"]);
    await product.admin.endpoints.rotateSecret({ id });
    const second = await product.admin.endpoints.rotateSecret({ id });
    const during = await deliver({ data });
    expect(await accepts(secret, during)).toBe(true);
    expect(during.headers).toMatchObject({
      "x-github-event": "order.created",
      "x-github-delivery": during.id,
    });
    const svixHeaders = Object.fromEntries(
      Object.entries(during.headers).filter(([name]) => name.startsWith("svix-")),
    );
    expect(new SvixWebhook(second.secret).verify(during.body, svixHeaders).id).toBe(during.id);

    const last = await product.admin.endpoints.rotateSecret({ id, grace_s: 0 });
    await product.admin.endpoints.test({ id });
    const after = receiver.requests.at(-1);
    expect([await accepts(secret, after), await accepts(last.secret, after)]).toEqual([false, true]);
  });

  test("a template can use every variable, and a key stays text in its header", async () => {
    const legacy_signature = {
      signed: "{id}\n{body}\n{type}:{idempotency_key}",
      algorithm: "sha1",
      encoding: "base64",
      headers: { "X-Key": "{idempotency_key}", Authorization: "HMAC {signature}" },
    };
    const { secret, deliver } = await endpointOn(product, { config: { legacy_signature } });
    const { id, body, headers } = await deliver({ idempotency_key: "é\r\n{signature}$& " });
    expect(headers["x-key"]).toBe("%C3%A9%0D%0A{signature}$&%20");
    const signed = `${id}\n${body}\norder.created:${headers["x-key"]}`;
    expect(headers.authorization).toBe(`HMAC ${createHmac("sha1", secret).update(signed).digest("base64")}`);
  });

  test("a patch merges, and an invalid setting is rejected with its field name", async () => {
    const { id, configure } = await endpointOn(product, { config: { legacy_signature: "stripe" } });
    const headers = { "Stripe-Signature": null, "X-Sig": "{signature}" };
    const { config } = await configure({ legacy_signature: { encoding: "base64", headers } });
    expect(config.legacy_signature).toEqual({
      signed: "{timestamp}.{body}",
      algorithm: "sha256",
      encoding: "base64",
      headers: { "X-Sig": "{signature}" },
    });
    expect((await configure(config)).config).toEqual(config);

    for (const [patch, field] of [
      [{ legacy_signature: "paypal" }, "legacy_signature"],
      [{ legacy_signature: { signed: "{timestamp}" } }, "legacy_signature.signed"],
      [{ legacy_signature: { signed: "{body}{secret}" } }, "legacy_signature.signed"],
      [{ legacy_signature: { headers: { "X-Sig": "{id}" } } }, "legacy_signature.headers"],
      [{ legacy_signature: { headers: { "X-Body": "{body}" } } }, "legacy_signature.headers.X-Body"],
      [{ legacy_signature: { headers: { "X-A": "a\r\nb" } } }, "legacy_signature.headers.X-A"],
      [
        { legacy_signature: { headers: { "Webhook-Signature": "a" } } },
        "legacy_signature.headers.Webhook-Signature",
      ],
      [{ headers: { "x-sig": "mine" } }, "headers.x-sig"],
      [{ svix_headers: true, headers: { "Svix-Id": "mine" } }, "headers.Svix-Id"],
      [{ format: "cloudevents-binary", headers: { "CE-Type": "mine" } }, "headers.CE-Type"],
    ]) {
      await expectInvalid(configure(patch), `config.${field}`);
    }
    const toKeyPair = product.admin.endpoints.rotateSecret({ id, signature_algorithm: "ed25519" });
    await expectInvalid(toKeyPair, "config.legacy_signature");
    expect((await configure({ legacy_signature: null })).config.legacy_signature).toBeNull();
  });
});

describe("CloudEvents", () => {
  test.each(["cloudevents", "cloudevents-binary"])("the cloudevents package accepts %s", async (format) => {
    const { secret, deliver } = await endpointOn(product, { config: { format } });
    const metadata = { subject: "order/7", region: "eu", id: "not mine", Nested: { a: 1 } };
    const timestamp = "2026-07-01T09:30:00.000Z";
    const request = await deliver({
      data,
      metadata,
      timestamp,
      source: "billing",
      version: "2",
      ordering_key: "k",
    });
    request.verify(secret);
    const body = request.body.toString();
    expect(body.endsWith(format === "cloudevents" ? `"data":${EXACT}}` : EXACT)).toBe(true);
    const event = HTTP.toEvent({ headers: request.headers, body });
    expect(event.validate()).toBe(true);
    expect({ ...event }).toMatchObject({
      specversion: "1.0",
      id: request.id,
      type: "order.created",
      source: "billing",
      time: timestamp,
      subject: "order/7",
      region: "eu",
      eventversion: "2",
      partitionkey: "k",
      sequence: "0000000000000001",
      data: JSON.parse(EXACT),
    });
  });

  test("any source and metadata give a valid event", () => {
    const pieces = fc.constantFrom(...'a1:/#?@%[] "é\n😀', "//", "http:", "%41");
    const text = fc.array(pieces, { maxLength: 8 }).map((parts) => parts.join(""));
    const name = fc.constantFrom("subject", "dataschema", "data", "time", "id", "a", "A", "a_b");
    const metadata = fc.dictionary(name, fc.oneof(text, fc.jsonValue({ maxDepth: 1 })));
    fc.assert(
      fc.property(text, metadata, (source, members) => {
        const event = { id: newUuid(), type: "a", source, metadata: JSON.stringify(members) };
        const message = messageOf({ ...event, data: Buffer.from('{"a":1}') });
        const { body, headers } = FORMATS.cloudevents;
        const read = HTTP.toEvent({ headers: headers(message), body: body(message).toString() });
        expect([read.validate(), read.data]).toEqual([true, { a: 1 }]);
        expect(Object.values(FORMATS["cloudevents-binary"].headers(message)).join("")).toMatch(/^[!-~]+$/);
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});

test("the log shows what each attempt sent, even after the endpoint changes", async () => {
  const config = { retry_policy: { schedule_ms: Array(9).fill(600_000) }, circuit_breaker: false };
  const { id: endpointId, tenant, receiver, configure } = await endpointOn(product, { paused: true, config });
  const { deliveries, endpoints, events } = product.admin;
  receiver.answer = () => 500;
  const event = await tenant.publish({ data, metadata: { region: "private" } });
  const [{ id }] = await tenant.deliveries();
  await configure({ format: "raw" });
  expect((await deliveries.body({ id })).text).toBe(EXACT);

  const steps = [
    { format: "cloudevents-binary", legacy_signature: "stripe" },
    { format: "cloudevents", legacy_signature: null },
    { format: "envelope", transformation: '{"luck": $random(), "b": data.b}' },
    { transformation: null },
  ];
  for (const [index, step] of steps.entries()) {
    await configure(step);
    await (index === 0 ? endpoints.resume({ id: endpointId }) : deliveries.replay({ id }));
    await expect.poll(async () => (await deliveries.get({ id })).attempt_count).toBe(index + 1);
  }
  await configure({ format: "raw" });
  const { attempts } = await deliveries.get({ id });
  expect(new Set(receiver.requests.map(({ body }) => body.toString())).size).toBe(steps.length);
  for (const [index, { headers, body }] of receiver.requests.entries()) {
    const { host: _host, connection: _connection, "content-length": _length, ...sent } = headers;
    expect(attempts[index].request_headers).toEqual(sent);
    expect((await deliveries.body({ id, attempt_number: index + 1 })).text).toBe(body.toString());
  }
  expect((await deliveries.body({ id })).text).toBe(receiver.requests.at(-1).body.toString());
  await expect(deliveries.body({ id, attempt_number: 9 })).rejects.toMatchObject({ status: 404 });

  await events.erasePayload({ id: event.id });
  expect(JSON.stringify(await deliveries.get({ id }))).not.toContain("private");
  expect(await product.sql(`SELECT 1 FROM attempts WHERE position('"luck"' IN request_body) > 0`)).toEqual(
    [],
  );
});

test("the log shows a pulled request in the format that it was returned in", async () => {
  const { id, tenant, configure } = await endpointOn(product, {
    kind: "pull",
    url: undefined,
    config: { format: "raw" },
  });
  await tenant.publish({ data });
  const [{ delivery_id, body }] = (await product.admin.endpoints.pull({ id, wait_s: 10 })).data;
  await configure({ format: "envelope" });
  await product.admin.endpoints.ack({ id, delivery_ids: [delivery_id] });
  expect([body, (await product.admin.deliveries.body({ id: delivery_id })).text]).toEqual([EXACT, EXACT]);
});

describe("an imported secret", () => {
  const BASE64 = btoa("twenty-five bytes of key!");
  const asOwnBytes = (secret) => new Webhook(secret, { format: "raw" });

  test("in Base64 without whsec_ verifies decoded, and as its own bytes", async () => {
    const request = await (await endpointOn(product, { secret: BASE64 })).deliver({ data: 1 });
    expect(request.verify(BASE64).data).toBe(1);
    expect(asOwnBytes(BASE64).verify(request.body, request.headers).data).toBe(1);
  });

  test("pasted with its version is saved without it", async () => {
    const { id, secret, deliver } = await endpointOn(product, { secret: `v1,whsec_${BASE64}\n` });
    expect(secret).toBe(`whsec_${BASE64}`);
    expect((await deliver({ data: 1 })).verify(secret).data).toBe(1);
    expect((await product.admin.endpoints.rotateSecret({ id, secret: `v1,${secret}` })).secret).toBe(secret);
    await expectInvalid(endpointOn(product, { secret: "v1,whsec_short" }), "secret");
  });

  test("that an earlier release stored with its version signs both ways", () => {
    const [stored, now, body] = [`v1,whsec_${BASE64}`, new Date(), Buffer.from("{}")];
    const timestamp = String(Math.floor(now / 1000));
    expect(signingKeysOf(stored, "ep_1").map((key) => sign(key, "evt_1", timestamp, body))).toEqual(
      [asOwnBytes(stored), new Webhook(`whsec_${BASE64}`)].map((library) => library.sign("evt_1", now, body)),
    );
  });
});

describe("request headers", () => {
  test.each([{ format: "raw" }, { format: "cloudevents-binary" }, { batch: { wait_ms: 0 } }])(
    "with %j, only a test has webhook-test, and every request has Accept",
    async (config) => {
      const { id, receiver, deliver } = await endpointOn(product, { config });
      const { request_headers } = await product.admin.endpoints.test({ id });
      for (const headers of [request_headers, receiver.requests[0].headers])
        expect(headers).toMatchObject({ "webhook-test": "true", accept: "*/*" });
      const { headers } = await deliver();
      expect([headers["webhook-test"], headers.accept]).toEqual([undefined, "*/*"]);
    },
  );

  test("an endpoint overrides Accept, Content-Type and User-Agent, also after a redirect", async () => {
    const headers = {
      Accept: "text/plain",
      "Content-Type": "application/vnd.acme+json",
      "User-Agent": "Acme/2",
    };
    const { id, receiver, configure } = await endpointOn(product, {
      config: { headers, follow_redirects: true },
    });
    const elsewhere = await startReceiver(() => ({ status: 200, headers: { "content-type": "text/plain" } }));
    receiver.answer = () => ({ status: 307, headers: { location: elsewhere.url } });
    const attempt = await product.admin.endpoints.test({ id });
    expect(attempt.response_headers["content-type"]).toBe("text/plain");
    for (const { requests } of [receiver, elsewhere]) {
      for (const [name, value] of Object.entries(headers))
        expect(requests[0].headers[name.toLowerCase()]).toBe(value);
    }
    await expectInvalid(configure({ headers: { "Webhook-Test": "false" } }), "config.headers.Webhook-Test");
  });
});

describe("Ed25519", () => {
  /** The first test vector of RFC 8032. */
  const SEED = Buffer.from("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60", "hex");
  const PUBLIC = Buffer.from("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a", "hex");
  const whsk = (...parts) => `whsk_${Buffer.concat(parts).toString("base64")}`;

  function verifies(publicKey, { id, headers, body }) {
    const x = Buffer.from(publicKey.slice(5), "base64").toString("base64url");
    const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
    const signed = Buffer.concat([Buffer.from(`${id}.${headers["webhook-timestamp"]}.`), body]);
    const entries = headers["webhook-signature"].split(" ").map((entry) => entry.split(","));
    return entries.some(
      ([kind, value]) => kind === "v1a" && verify(null, signed, key, Buffer.from(value, "base64")),
    );
  }

  test("the stock library verifies v2a, for this endpoint only", async () => {
    const { id, public_key, deliver } = await endpointOn(product, { secret: `v1a,${whsk(SEED)}` });
    const request = await deliver({ data: 1 });
    const verifyAs = (endpointId) =>
      new WebhookAsymmetric(endpointId, [public_key]).verify(request.body, request.headers);
    expect(verifyAs(id).data).toBe(1);
    expect(() => verifyAs("ep_other")).toThrow("No matching signature");
    expect(verifies(public_key, request)).toBe(true);
  });

  test("a key can be imported in either form, and an invalid key is rejected", async () => {
    for (const secret of [whsk(SEED), whsk(SEED, PUBLIC)]) {
      const { public_key, private_key, deliver } = await endpointOn(product, { secret });
      expect([public_key, private_key]).toEqual([`whpk_${PUBLIC.toString("base64")}`, secret]);
      expect(verifies(public_key, await deliver({ data }))).toBe(true);
    }
    for (const secret of [
      whsk(SEED, SEED),
      whsk(SEED, PUBLIC).slice(0, 70),
      `whpk_${PUBLIC.toString("base64")}`,
    ]) {
      await expectInvalid(endpointOn(product, { secret }), "secret");
    }
    await expectInvalid(
      endpointOn(product, { secret: "shared-secret", signature_algorithm: "ed25519" }),
      "signature_algorithm",
    );
    expect((await endpointOn(product, { secret: "whsk_short-and-shared" })).public_key).toBeNull();
  });

  test("a tenant rotates to a key pair and again, and never gets the private key", async () => {
    const { id, secret, tenant, deliver } = await endpointOn(product);
    const { key } = await product.admin.apiKeys.create({
      name: "k",
      tenant: tenant.id,
      scopes: ["read", "manage"],
    });
    const { endpoints } = product.clientFor(key);
    const first = await endpoints.rotateSecret({ id, signature_algorithm: "ed25519" });
    const second = await endpoints.rotateSecret({ id });
    const { public_key, secret_rotated_at } = await endpoints.get({ id });
    expect(second).toEqual({ secret: public_key, secret_rotated_at });
    expect(await endpoints.secret({ id })).toEqual(second);
    expect(first.secret).not.toBe(second.secret);
    const request = await deliver({ data });
    request.verify(secret);
    expect([first.secret, second.secret].map((each) => verifies(each, request))).toEqual([true, true]);
  });
});
