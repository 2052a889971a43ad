import { Ajv2020 } from "ajv/dist/2020";
import { beforeAll, expect, test } from "vitest";
import { startReceiver, useProduct } from "@/tests/support";
import { newKey } from "./helpers";
import { makerFor, OPERATIONS, ROUTES, send } from "./routes";

const product = useProduct({ workers: 0 });

/** HTTP's own, which say nothing about an operation. */
const GENERIC_HEADERS =
  /^(cache-control|connection|content-(length|type)|date|keep-alive|transfer-encoding)$/;

const ajv = new Ajv2020({
  strict: false,
  validateFormats: false,
  inlineRefs: false,
  code: { optimize: false },
});
let document, documented;
beforeAll(async () => {
  document = (await product.request("GET", "/v1/openapi.json")).json;
  const routes = Object.values(document.paths).flatMap(Object.values);
  documented = Object.fromEntries(routes.map((route) => [route.operationId, route]));
  ajv.addSchema({ components: document.components }, "document");
});

const validators = new Map();

function errorsOf(schema, value) {
  const text = JSON.stringify(schema).replaceAll('"#/', '"document#/');
  const check = validators.get(text) ?? ajv.compile(JSON.parse(text));
  validators.set(text, check);
  return check(value) ? [] : check.errors;
}

function expectDocumented(name, { status, headers, text, json }) {
  const response = documented[name].responses[status < 400 ? status : "default"];
  if (text) expect(errorsOf(response.content[headers.get("content-type")].schema, json), name).toEqual([]);
  const sent = [...headers.keys()].filter((header) => !GENERIC_HEADERS.test(header));
  const listed = Object.keys(response.headers).map((header) => header.toLowerCase());
  expect(listed, name).toEqual(expect.arrayContaining(sent));
  return sent;
}

test("every operation's response fits the document", async () => {
  const receiver = await startReceiver();
  const tenant = await product.newTenant();
  expectDocumented("canary.get", await product.request("GET", "/v1/canary"));
  const operations = Object.fromEntries(OPERATIONS);
  for (const [name, [, requestFor]] of Object.entries(ROUTES)) {
    const owner = name === "tenants.delete" ? await product.newTenant() : tenant;
    const fields = await requestFor(makerFor(product, owner, receiver));
    expectDocumented(name, await send(product, operations[name], fields));
  }
});

test("the headers of rate limits, retries and errors are in the document", async () => {
  const tenant = await product.newTenant({ limits: { manual_sends_per_minute: 1 } });
  const { id } = await tenant.endpoint(await startReceiver());
  const { key } = await newKey(product, tenant.id);
  const seen = [];
  const requests = [
    ...[1, 2].map(() => ({ key, headers: { "idempotency-key": "k" } })),
    // Two, in case a new minute begins between the requests.
    ...[1, 2].map(() => ({ key })),
    { key: null },
  ];
  for (const options of requests) {
    seen.push(
      ...expectDocumented(
        "endpoints.test",
        await product.request("POST", `/v1/endpoints/${id}/test`, options),
      ),
    );
  }
  expect(new Set(seen)).toEqual(
    new Set(Object.keys(document.components.headers).map((name) => name.toLowerCase())),
  );
});

test("boolean parameters are booleans", () => {
  const schemaOf = (name, parameter) =>
    documented[name].parameters.find((each) => each.name === parameter).schema;
  expect(schemaOf("users.list", "admins")).toMatchObject({ type: "boolean" });
  expect(schemaOf("deliveries.list", "replayed")).toMatchObject({ type: "boolean" });
});

test.each([
  [{ retry_policy: null }, true],
  [{ retry_policy: { schedule_ms: null } }, true],
  [{ rate_limit: { per_second: 0.5, burst: null } }, true],
  [{ rate_limit: { per_second: 1, burst: 1.5 } }, false],
  [{ circuit_breaker: { failures: 1001 } }, false],
  [{ batch: { max_events: 0 } }, false],
])("the document and the server agree on the config %j", async (config, isValid) => {
  const { id } = await (await product.newTenant()).endpoint(await startReceiver());
  const { status } = await product.request("PATCH", `/v1/endpoints/${id}`, { body: { config } });
  const { schema } = documented["endpoints.update"].requestBody.content["application/json"];
  expect([status === 200, errorsOf(schema, { config }).length === 0]).toEqual([isValid, isValid]);
});
