import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { apiOf } from "@/components/api-reference/model/api";
import { SESSION_ONLY_ROUTES } from "@/components/api-reference/model/example-fields";
import { curlExample, sdkExample } from "@/components/api-reference/model/examples";
import { openApiDocument } from "@/lib/api/v1/openapi";
import { createClient } from "@/sdk";
import { makerFor, ROUTES } from "@/tests/api/routes";
import { startReceiver, useProduct } from "@/tests/support";

// Without a worker, nothing that an example creates is acted on.
const product = useProduct({ workers: 0, env: { AWS_EC2_METADATA_DISABLED: "true" } });

const BASE_URL = "http://reference.invalid";
const ID = /^[a-z]+_[\da-f]{32}$/;
const LOOPBACK = /127\.0\.0\.1|localhost/;
const OUTSIDE_ADDRESS = /(?:\w:\/\/|"(?=[\w.-]+:\d+"))(?!(?:[^"/@]*@)?(?:127\.0\.0\.1|localhost)[:/"])[^"]*/;

const routesFor = (audience) =>
  apiOf(openApiDocument(undefined, audience), BASE_URL)
    .groups.flatMap(({ routes }) => routes)
    .filter(({ id }) => !SESSION_ONLY_ROUTES.includes(id));

const evaluate = (code, hookhaul) => new Function("hookhaul", `return (async () => { ${code} })()`)(hookhaul);

/** The argument of the SDK example, which has the same fields as the curl example. */
const requestOf = (route) => new Function(`return ${/\((.*)\);$/s.exec(sdkExample(route))[1] || "{}"}`)();

/** What must exist before an example works, beyond what tests/api/routes.ts creates. */
const PREPARE = {
  "eventTypes.pin": ({ name }, { version }) => product.admin.eventTypes.putVersion({ name, version }),
};

/**
 * What a reader replaces, as [the example's value, the real value]: ids, names in the path, a table, the tenant, and addresses,
 * which must stay on this machine. The real values come from the route's line in tests/api/routes.ts.
 */
function replacementsFor(route, example, real) {
  const names = [...route.pathFields.map(({ name }) => name), "table"];
  const walk = (name, shown, actual) => {
    if (typeof shown === "object" && shown !== null)
      return Object.entries(shown).flatMap(([key, value]) => walk(key, value, actual?.[key]));
    const isPlaceholder = names.includes(name) || ID.test(shown) || LOOPBACK.test(actual);
    return isPlaceholder && actual !== undefined ? [[shown, actual]] : [];
  };
  return walk("", example, real);
}

/** Replaces whole values: a string in quotes, a segment of the path or the value of a query parameter. */
const fillIn = (code, replacements) =>
  replacements.reduce(
    (text, [shown, real]) =>
      text.replace(new RegExp(`(?<=["/=])${shown.replace(/\W/g, "\\$&")}(?=["/?&])`, "g"), () => real),
    code,
  );

const RUNNERS = {
  async curl(route, replacements, { key }) {
    const code = fillIn(curlExample(route, BASE_URL), replacements).replace(BASE_URL, product.hookhaul.url);
    const env = { PATH: process.env.PATH, HOOKHAUL_KEY: key };
    const { stdout } = await promisify(execFile)("sh", ["-c", `${code} -sS -w '\\n%{http_code}'`], { env });
    return { code, problem: /\n2\d\d$/.test(stdout) ? undefined : stdout };
  },
  async TypeScript(route, replacements, { key }) {
    const code = fillIn(sdkExample(route), replacements);
    const client = createClient({ url: product.hookhaul.url, key, retries: 0 });
    return {
      code,
      problem: await evaluate(code, client).catch((error) => `${error.status} ${error.message}`),
    };
  },
};

describe.each([
  ["admin", "curl"],
  ["admin", "TypeScript"],
  ["tenant", "curl"],
])("the %s reference in %s", (audience, language) => {
  test.each(routesFor(audience))("the example of $id succeeds", async (route) => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    const make = makerFor(product, tenant, receiver);
    const real = await ROUTES[route.id][1](make);
    const example = requestOf(route);
    await PREPARE[route.id]?.(real, example);
    const replacements = [
      ...replacementsFor(route, example, real),
      ["acme", tenant.id],
      ["https://example.com/hooks", receiver.url],
    ];
    const filledIn = fillIn(JSON.stringify(example), replacements);
    expect(
      filledIn.match(OUTSIDE_ADDRESS) ?? (LOOPBACK.test(JSON.stringify(real)) && !LOOPBACK.test(filledIn)),
      "This example could reach another machine. Its address fields need a value in example-fields.ts, and a loopback address in tests/api/routes.ts.",
    ).toBe(false);
    const { key } =
      audience === "tenant"
        ? await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read", "manage"] })
        : { key: product.hookhaul.adminKey };

    const { code, problem } = await RUNNERS[language](route, replacements, { key });
    const advice =
      "Give the field an example in its schema, or add what is missing to " +
      "components/api-reference/model/example-fields.ts. If something must exist first, add it to PREPARE here.";
    expect(problem, `This example failed:\n${code}\n${advice}\n`).toBeUndefined();
  });
});
