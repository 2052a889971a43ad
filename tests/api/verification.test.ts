import { Webhook, WebhookAsymmetric } from "standardwebhooks";
import { expect, test } from "vitest";
import { gate, startReceiver, useSharedProduct } from "@/tests/support";
import { refusal } from "./helpers";

const product = useSharedProduct();

const tokenOf = ({ target }) => new URLSearchParams(target.split("?")[1]).get("challenge");
const echo = (request) => ({ status: 200, body: tokenOf(request) ?? "" });

test.each([
  ["the token", (token) => ({ status: 200, body: `${token}\r\n` }), "active"],
  ["the token in JSON", (challenge) => ({ status: 201, body: JSON.stringify({ challenge }) }), "active"],
  [
    "a page that quotes its URL",
    (token) => ({ status: 200, body: `<p>?challenge=${token}` }),
    "pending_verification",
  ],
  ["null", () => ({ status: 200, body: "null" }), "pending_verification"],
  ["the token with a 500", (token) => ({ status: 500, body: token }), "pending_verification"],
])("a challenge answered with %s", async (_name, answer, status) => {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver((got) => answer(tokenOf(got)))];
  const fields = { url: `${receiver.url}?a=1`, verify_url: true, config: { headers: { "X-Key": "k" } } };
  const endpoint = await tenant.endpoint(receiver, fields);
  expect(endpoint).toMatchObject({ status, status_reason: status === "active" ? null : expect.any(String) });
  expect(receiver.requests).toMatchObject([
    {
      method: "GET",
      target: expect.stringMatching(/^\/hooks\?a=1&challenge=\w{32}$/),
      headers: { "x-key": "k", accept: "*/*", "webhook-test": "true" },
    },
  ]);
});

test("deliveries wait until a verification by POST passes, and resuming does not get round it", async () => {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver(() => 401)];
  const { id, status_reason } = await tenant.endpoint(receiver, { verify_url: "post" });
  expect(status_reason).toContain("401");
  const event = await tenant.publish();
  expect((await product.admin.endpoints.resume({ id })).status).toBe("pending_verification");
  receiver.answer = () => 204;
  expect((await product.admin.endpoints.verify({ id })).status).toBe("active");
  await tenant.settled();
  expect(receiver.requests.map(({ json }) => json.test ?? json.id)).toEqual([true, true, event.id]);
});

test("a new origin is verified again, and a new path is not", async () => {
  const [tenant, first, second] = [
    await product.newTenant(),
    await startReceiver(echo),
    await startReceiver(),
  ];
  const { id } = await tenant.endpoint(first, { verify_url: true });
  const update = async (patch) => (await product.admin.endpoints.update({ id, ...patch })).status;
  expect(await update({ url: `${first.url}/v2` })).toBe("active");
  expect(first.requests).toHaveLength(1);
  expect(await update({ url: second.url })).toBe("pending_verification");
  expect(await update({ verify_url: false })).toBe("active");
  expect((await refusal(product.admin.endpoints.verify({ id }))).status).toBe(409);
  expect(await update({ verify_url: true })).toBe("pending_verification");
});

test("a slow response from the old URL does not verify the new one", async () => {
  const [tenant, old, other] = [await product.newTenant(), await startReceiver(), await startReceiver()];
  const { id } = await tenant.endpoint(old, { verify_url: true });
  const { opened, open } = gate();
  old.answer = (request) => opened.then(() => echo(request));
  const verifying = product.admin.endpoints.verify({ id });
  await old.received(2);
  await product.admin.endpoints.update({ id, url: other.url });
  open();
  expect(await verifying).toMatchObject({ url: other.url, status: "pending_verification" });
});

const SECRET = `whsec_${btoa("twenty-four bytes of key")}`;

const handshakeWith =
  (library, status = 204) =>
  ({ headers }) => ({
    status,
    headers: {
      "webhook-challenge-response": library.endpointVerificationResponse(headers["webhook-challenge"]),
    },
  });

test.each([
  ["hmac-sha256", ({ secret }) => new Webhook(secret)],
  ["ed25519", ({ id, secret }) => new WebhookAsymmetric(id, [secret])],
])(
  "the stock library passes the handshake under %s, until its key is revoked",
  async (signature_algorithm, libraryFor) => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    const endpoint = await tenant.endpoint(receiver, { verify_url: "handshake", signature_algorithm });
    expect(endpoint).toMatchObject({
      verify_url: "handshake",
      status: "pending_verification",
      status_reason: expect.stringContaining("no webhook-challenge-response"),
    });
    const { id } = endpoint;
    const library = libraryFor(endpoint);
    receiver.answer = handshakeWith(library);
    expect((await product.admin.endpoints.verify({ id })).status).toBe("active");
    const [first, second] = receiver.requests;
    expect(library.verify(second.body, second.headers)).toMatchObject({ test: true });
    expect([second.method, second.headers["webhook-test"]]).toEqual(["POST", "true"]);
    expect(second.headers["webhook-challenge"]).not.toBe(first.headers["webhook-challenge"]);

    await product.admin.endpoints.rotateSecret({ id });
    expect((await product.admin.endpoints.verify({ id })).status).toBe("active");
    await product.admin.endpoints.rotateSecret({ id, grace_s: 0 });
    expect((await product.admin.endpoints.verify({ id })).status_reason).toContain("does not match");
  },
);

test("a handshake runs again for a new path, and must be answered there with a 2xx", async () => {
  const answer = handshakeWith(new Webhook(SECRET));
  const [tenant, receiver] = [await product.newTenant(), await startReceiver(answer)];
  const fields = { verify_url: "handshake", secret: SECRET, config: { follow_redirects: true } };
  const { id, status } = await tenant.endpoint(receiver, fields);
  expect(status).toBe("active");
  receiver.answer = (request) =>
    request.target === "/hooks" ? answer(request) : { status: 307, headers: { location: "/hooks" } };
  const moved = await product.admin.endpoints.update({ id, url: `${receiver.url}/other` });
  expect(moved.status_reason).toContain("redirect");
  receiver.answer = handshakeWith(new Webhook(SECRET), 500);
  expect((await product.admin.endpoints.verify({ id })).status_reason).toContain("500");
});
