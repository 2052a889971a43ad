import { expect, test } from "vitest";
import { ApiError, createClient, RawJson } from "@/sdk";
import { startReceiver } from "@/tests/support";
import { refusal } from "./helpers";

async function setUp(answer = () => ({ status: 200, body: "{}" })) {
  const server = await startReceiver(answer);
  return { requests: server.requests, api: createClient({ url: `${server.url}/`, key: "k" }) };
}

test("puts each field in the path, the query or the body, under the base URL's own path", async () => {
  const { api, requests } = await setUp();
  await api.tenants.put({ id: "a@b/c", name: "A" });
  await api.deliveries.list({ replayed: false, since: "2026-01-01T00:00:00+02:00", cursor: null });
  await api.events.publish({ type: "a", data: [RawJson.parse(" 1.10\n"), "$&"] }, { idempotencyKey: "once" });
  expect(requests.map(({ method, target, body }) => `${method} ${target} ${body}`)).toEqual([
    'PUT /hooks/v1/tenants/a%40b%2Fc {"name":"A"}',
    "GET /hooks/v1/deliveries?replayed=false&since=2026-01-01T00%3A00%3A00%2B02%3A00 ",
    'POST /hooks/v1/events {"type":"a","data":[1.10,"$&"]}',
  ]);
  expect(requests[2].headers).toMatchObject({ authorization: "Bearer k", "idempotency-key": "once" });
});

test("sends nothing for an id that would change the route", async () => {
  const { api, requests } = await setUp();
  for (const sub of [undefined, "", ".", ".."]) {
    await expect(api.subscriptions.delete({ id: "ep_1", sub })).rejects.toThrow(/sub/);
  }
  expect(requests).toEqual([]);
});

test("throws a problem with its code, fields and wait", async () => {
  const problem = { code: "rate_limited", detail: "Slow down.", errors: [{ field: "a", message: "b" }] };
  const headers = { "content-type": "application/problem+json; charset=utf-8", "retry-after": "7" };
  const { api } = await setUp(() => ({ status: 429, headers, body: JSON.stringify(problem) }));
  const error = await refusal(api.endpoints.list());
  expect(error).toBeInstanceOf(ApiError);
  expect(error).toMatchObject({
    status: 429,
    code: "rate_limited",
    message: "Slow down.",
    errors: problem.errors,
    retryAfterS: 7,
  });
});

test("throws the status of a proxy's error page", async () => {
  const { api } = await setUp(() => ({ status: 502, body: "<h1>Bad gateway</h1>" }));
  expect(await refusal(api.endpoints.list())).toMatchObject({ status: 502, code: undefined, errors: [] });
});
