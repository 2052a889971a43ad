import { expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { times } from "./helpers";
import { makerFor, OPERATIONS, ROUTES, send } from "./routes";

const product = useProduct({ workers: 0 });

const ODD_VALUES = [
  ...[null, true, -1.5, 1e308, [[]], { toString: null }],
  ...[
    "",
    "a\0",
    "\ud800",
    "%'\\",
    "x".repeat(5000),
    "0000-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-23:59",
  ],
];

/** Copies of `value`, each with one of its parts replaced. */
function* withOnePartAs(odd, value) {
  for (const [key, part] of Object.entries(value && typeof value === "object" ? value : {})) {
    for (const changed of [odd, ...withOnePartAs(odd, part)]) {
      yield Object.assign(structuredClone(value), { [key]: changed });
    }
  }
}

test.each(OPERATIONS)("%s handles odd input without failing", async (name, operation) => {
  const valid = await ROUTES[name][1](makerFor(product, await product.newTenant(), await startReceiver()));
  const others = Object.keys((operation.body ?? operation.query)?.shape ?? {}).filter(
    (field) => !(field in valid),
  );

  const requests = ODD_VALUES.flatMap((odd) => [
    ...withOnePartAs(odd, valid),
    ...others.map((field) => ({ ...valid, [field]: odd })),
  ]).values();
  // A few connections that stay busy, since opening one for each request costs more than the request.
  await times(8, async () => {
    for (const fields of requests) {
      const { status } = await send(product, operation, fields);
      if (status >= 500) expect.fail(`${status} for ${JSON.stringify(fields).slice(0, 400)}`);
    }
  });

  const { json } = await send(product, operation, { ...valid, tennant: "x" });
  expect(json).toMatchObject({ status: 422, errors: [{ field: "tennant" }] });
  if (!operation.body) return;
  for (const [body, status] of [
    ["{", 400],
    ["null", 422],
    ["[]", 422],
    ['{"__proto__": {}}', 422],
  ]) {
    expect((await send(product, operation, valid, { body })).status, body).toBe(status);
  }
});

test("a wrong path, method, cursor or repeated parameter gets a problem that says so", async () => {
  const cases = [
    ["GET", "/v1/nothing", 404, "not_found"],
    ["GET", "/v1/endpoints/%E0%A4%A", 404, "not_found"],
    ["PUT", "/v1/endpoints", 405, "method_not_allowed"],
    ["PUT", "/v1/endpoints/ep_1/pause", 405, "method_not_allowed"],
    ["POST", "/healthz", 405, "method_not_allowed"],
    ["GET", "/v1/endpoints?cursor=abc", 422, "invalid_request"],
    ["GET", "/v1/endpoints?limit=251", 422, "invalid_request"],
    ["GET", "/v1/endpoints?tenant=a&tenant=b", 422, "invalid_request"],
  ];
  for (const [method, path, status, code] of cases) {
    const { headers, json } = await product.request(method, path);
    expect(json, path).toMatchObject({ status, code });
    expect(headers.get("content-type")).toBe("application/problem+json");
  }
});
