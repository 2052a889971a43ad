import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { createClient } from "@/sdk";
import { startHookhaul } from "@/tests/harness";
import { SHARED_PRODUCT_VARIABLE } from "@/tests/harness/shared-product";
import { runSql } from "@/tests/harness/sql";

const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "preload.cjs"))}`;

const start = (options) => startHookhaul({ ...options, env: { NODE_OPTIONS, ...options?.env } });

/**
 * The Hookhaul that test files share, with two web processes and two workers. A test may change only its own tenants,
 * so no event types, pools or broadcasts, and has no access to the processes or their logs.
 */
export function useSharedProduct() {
  const hookhaul = JSON.parse(process.env[SHARED_PRODUCT_VARIABLE]);
  return equip({}, { ...hookhaul, sql: (text, values) => runSql(hookhaul.databaseUrl, text, values) });
}

/** One running Hookhaul for a whole test file. */
export function useProduct(options) {
  const product = {};
  beforeAll(async () => void equip(product, await start(options)));
  afterAll(() => product.hookhaul?.stop());
  return product;
}

/** A Hookhaul for one test, which may then stop and break its processes. */
export async function startProduct(options) {
  const hookhaul = await start(options);
  onTestFinished(() => hookhaul.stop());
  return equip({}, hookhaul);
}

function equip(product, hookhaul) {
  const clientFor = (key, url = hookhaul.url) => createClient({ url, key, retries: 0 });
  Object.defineProperty(product, "admin", { get: () => clientFor(hookhaul.adminKey) });
  return Object.assign(product, {
    hookhaul,
    clientFor,
    sql: hookhaul.sql,
    loggedErrors: () => hookhaul.logs().match(/^.*"level":"error".*$/gm) ?? [],

    /** For what the SDK would not send. A body that is not a string or bytes goes as JSON. */
    async request(method, path, { body, key = hookhaul.adminKey, headers } = {}) {
      const response = await fetch(hookhaul.url + path, {
        method,
        headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
        body: typeof body === "object" && !ArrayBuffer.isView(body) ? JSON.stringify(body) : body,
      });
      const text = await response.text();
      return { status: response.status, headers: response.headers, text, json: text && JSON.parse(text) };
    },

    /** A tenant of the test's own, with shorthands that act on it as the admin. */
    async newTenant(fields = {}) {
      const id = `t${randomBytes(6).toString("hex")}`;
      await product.admin.tenants.put({ id, name: "Test", ...fields });
      const event = (fields) => ({ tenant: id, type: "order.created", data: {}, ...fields });
      const tenant = {
        id,
        endpoint: (receiver, fields) =>
          product.admin.endpoints.create({ tenant: id, url: receiver.url, event_types: ["*"], ...fields }),
        publish: (fields) => product.admin.events.publish(event(fields)),
        /** `count` events in one batch, with the fields that `fieldsOf(index)` gives. */
        async publishMany(count, fieldsOf = (n) => ({ data: n })) {
          const events = Array.from({ length: count }, (_, n) => event(fieldsOf(n)));
          return (await product.admin.events.publishBatch({ events })).data;
        },
        /** All pages, newest first. */
        async deliveries(filter) {
          const all = [];
          let cursor;
          do {
            const page = await product.admin.deliveries.list({ tenant: id, limit: 250, cursor, ...filter });
            all.push(...page.data);
            cursor = page.next_cursor;
          } while (cursor);
          return all;
        },
        /** Waits until nothing is pending, and returns every delivery. */
        async settled() {
          const pending = () => product.admin.deliveries.list({ tenant: id, status: "pending", limit: 1 });
          await expect.poll(async () => (await pending()).data).toEqual([]);
          return tenant.deliveries();
        },
      };
      return tenant;
    },
  });
}
