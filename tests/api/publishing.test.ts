import { describe, expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { useProduct } from "@/tests/support";
import { expectInvalid, newKey, refusal, times } from "./helpers";

const MIB = 1024 * 1024;
const product = useProduct({ webs: 2, workers: 0 });

async function setUp() {
  const tenant = await product.newTenant();
  const stored =
    "SELECT data FROM events e JOIN tenants t ON t.id = tenant_id WHERE external_id = $1 ORDER BY e.id";
  return {
    tenant,
    bodyWith: (data, more = "") => `{"tenant":"${tenant.id}","type":"a.b",${more}"data":${data}}`,
    post: (body, headers) => product.request("POST", "/v1/events", { body, headers }),
    stored: async () => (await product.sql(stored, [tenant.id])).map(({ data }) => data.toString()),
  };
}

describe("accepted", () => {
  test("data of any kind is stored byte for byte", async () => {
    const { bodyWith, post, stored } = await setUp();
    const all = [
      '{"b":1, "a":2,"10":0,"id":820982911946154508,"p":1.10}',
      '"x\\u0000y"',
      '"\\ud800"',
      '"😀"',
      "[]",
      "0",
      "null",
    ];
    for (const data of all) expect((await post(bodyWith(data))).status).toBe(202);
    expect(await stored()).toEqual(all);
  });

  test("a BOM, CRLF, indentation and any content type", async () => {
    const { tenant, post, stored } = await setUp();
    const body = `\uFEFF{\r\n\t"data" : [1,\r\n 2] ,\r\n\t"tenant": "${tenant.id}",\r\n\t"type": "a"\r\n}\r\n`;
    const types = ["application/json; charset=UTF-8", "application/x-www-form-urlencoded", "text/plain"];
    for (const type of types) expect((await post(body, { "content-type": type })).status).toBe(202);
    expect(await stored()).toEqual(Array(3).fill("[1,\r\n 2]"));
  });
});

describe("rejected, with nothing stored", () => {
  test("what is not JSON in UTF-8", async () => {
    const { bodyWith, post, stored } = await setUp();
    const bad = [
      [Buffer.from(bodyWith('"café"'), "latin1"), /UTF-8/],
      [bodyWith("[1,2]").slice(0, -3), /not valid JSON/],
      [bodyWith("NaN"), /not valid JSON/],
      [bodyWith('"a\0"'), /not valid JSON/],
    ];
    for (const [body, detail] of bad) {
      expect((await post(body)).json).toMatchObject({ status: 400, detail: expect.stringMatching(detail) });
    }
    expect(await stored()).toEqual([]);
  });

  test("a bad field, by name", async () => {
    const { tenant, stored } = await setUp();
    const bad = [
      ["type", "a\0"],
      ["type", "a b"],
      ["data", undefined],
      ["idempotency_key", "a\0"],
      ["ordering_key", "\ud800"],
      ["metadata", []],
      ["version", "1\r\nx: y"],
      ["timestamp", "2026-02-30T00:00:00Z"],
      ["deliver_at", new Date(Date.now() + 31 * 86_400_000).toISOString()],
      ["orderingKey", "k"],
      ["tenant", undefined],
    ];
    for (const [field, value] of bad) await expectInvalid(tenant.publish({ [field]: value }), field);
    expect((await refusal(tenant.publish({ tenant: "nobody" }))).status).toBe(404);
    expect(await stored()).toEqual([]);
  });

  test("data one byte or one level over the limit", async () => {
    const { tenant, bodyWith, post, stored } = await setUp();
    const ofBytes = (bytes) => `"é${"x".repeat(bytes - 4)}"`;
    const ofDepth = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect((await post(bodyWith(ofBytes(MIB + 1)))).status).toBe(413);
    for (const depth of [129, 400_000]) {
      await expectInvalid(tenant.publish({ data: new RawJson(ofDepth(depth)) }), "data", /128/);
    }
    expect(await stored()).toEqual([]);
    for (const data of [ofBytes(MIB), ofDepth(128)]) expect((await post(bodyWith(data))).status).toBe(202);
  });

  test.each(["with a length", "chunked"])("a batch one byte over the limit, %s", async (framing) => {
    const { bodyWith, stored } = await setUp();
    const send = async (bytes) => {
      const body = new Blob([`{"events":[${bodyWith("1")}]}`.padEnd(bytes)]);
      const response = await fetch(`${product.hookhaul.url}/v1/events/batch`, {
        method: "POST",
        headers: { authorization: `Bearer ${product.hookhaul.adminKey}` },
        body: framing === "chunked" ? body.stream() : body,
        duplex: "half",
      });
      return response.status;
    };
    expect(await send(10 * MIB + 1)).toBe(413);
    expect(await stored()).toEqual([]);
    expect(await send(10 * MIB)).toBe(202);
  });

  test("a whole batch, for one bad event or one too many", async () => {
    const { tenant, stored } = await setUp();
    const with17 = (fields) =>
      tenant.publishMany(20, (n) => (n === 17 ? fields : { idempotency_key: `k${n}` }));
    await expectInvalid(with17({ type: "a b" }), "events.17.type");
    expect((await refusal(with17({ tenant: "nobody" }))).status).toBe(404);
    expect((await refusal(with17({ idempotency_key: "k0", data: "other" }))).status).toBe(409);
    await expectInvalid(tenant.publishMany(1001), "events", /1000/);
    await expectInvalid(tenant.publishMany(0), "events");
    expect(await stored()).toEqual([]);
    expect(await tenant.publishMany(1000)).toHaveLength(1000);
  });

  test("a batch's errors name every bad event", async () => {
    const { tenant, stored } = await setUp();
    const type = `${tenant.id}.checked`;
    await product.admin.eventTypes.put({ name: type, validate: true });
    await product.admin.eventTypes.putVersion({ name: type, version: "1", schema: { type: "string" } });
    await tenant.publish({ idempotency_key: "taken" });
    const errorsOf = async (bad, count = 52) => {
      const { status, errors } = await refusal(tenant.publishMany(count, (n) => bad[n]));
      return [status, ...errors.map(({ field }) => field)];
    };

    const unknown = { 17: { tenant: "nobody" }, 40: { tenant: "no-one" } };
    expect(await errorsOf(unknown)).toEqual([404, "events.17.tenant", "events.40.tenant"]);
    const mixed = {
      1: { data: "x".repeat(MIB) },
      2: { type, data: 1 },
      3: { type, data: "fits" },
      4: { type, data: 2 },
      5: { type, version: "9" },
      6: { idempotency_key: "taken", data: "other" },
      7: { idempotency_key: "taken" },
      8: { idempotency_key: "twice", data: 1 },
      9: { idempotency_key: "twice", data: 2 },
      10: { tenant: undefined },
      ...unknown,
    };
    const fields = [
      "1.data",
      "2.data",
      "4.data",
      "5.version",
      "6.idempotency_key",
      "9.idempotency_key",
      "10.tenant",
      "17.tenant",
      "40.tenant",
    ].map((field) => `events.${field}`);
    expect(await errorsOf(mixed)).toEqual([422, ...fields]);
    expect(await errorsOf({ ...mixed, 51: { type: "a b" } })).toEqual([422, ...fields, "events.51.type"]);
    expect(await errorsOf(Array(1000).fill({ type: "a b" }), 1000)).toHaveLength(1 + 1000);
    expect(await stored()).toHaveLength(1);
  });

  test("a tenant's key learns of each event that names another tenant", async () => {
    const [{ tenant }, other] = [await setUp(), await product.newTenant()];
    const { api } = await newKey(product, tenant.id, ["publish"]);
    const events = [other.id, tenant.id, "nobody"].map((id) => ({ tenant: id, type: "a", data: 1 }));
    expect(await refusal(api.events.publishBatch({ events }))).toMatchObject({
      status: 404,
      errors: [{ field: "events.0.tenant" }, { field: "events.2.tenant" }],
    });
  });

  test("only the invalid requests among requests that arrive together", async () => {
    const { tenant, bodyWith, post, stored } = await setUp();
    await tenant.publish({ idempotency_key: "taken" });
    const kinds = [
      ['"idempotency_key":"taken",', 409],
      ['"tags":["\\u0000"],', 422],
      ['"deliver_at":"0000-01-01T00:00:00+23:59",', 202],
      [`"ordering_key":"${"日".repeat(255)}","tags":["{\\"a\\",NULL}\\\\"],`, 202],
      ["", 202],
    ];
    const responses = await times(100, (n) => post(bodyWith(n, kinds[n % 5][0])));
    expect(responses.map(({ status }) => status)).toEqual(responses.map((_, n) => kinds[n % 5][1]));
    expect(await stored()).toHaveLength(61);
  });
});

describe("idempotency keys", () => {
  test("20 at once on two processes make one event, and another tenant's is its own", async () => {
    const { tenant, stored } = await setUp();
    const { adminKey, webs } = product.hookhaul;
    const event = { tenant: tenant.id, type: "a", data: 1 };
    const receipts = await times(20, (n) =>
      product.clientFor(adminKey, webs[n % 2].url).events.publish(event, { idempotencyKey: "k" }),
    );
    expect(new Set(receipts.map(({ id }) => id)).size).toBe(1);
    expect(receipts.filter(({ status }) => status === "accepted")).toHaveLength(1);
    expect(await stored()).toEqual(["1"]);
    expect((await tenant.publish({ ...event, idempotency_key: "k" })).status).toBe("duplicate");
    expect((await (await product.newTenant()).publish({ idempotency_key: "k" })).status).toBe("accepted");
  });

  test("a header that is not ASCII is rejected rather than stored garbled", async () => {
    const { bodyWith, post, stored } = await setUp();
    const { json } = await post(bodyWith("1"), { "idempotency-key": Buffer.from("café").toString("latin1") });
    expect(json).toMatchObject({ status: 422, errors: [{ field: "Idempotency-Key" }] });
    expect(await stored()).toEqual([]);
  });

  test("a key lasts 72 hours", async () => {
    const { tenant } = await setUp();
    const publish = (data) => tenant.publish({ idempotency_key: tenant.id, data });
    const age = (hours) =>
      product.sql("UPDATE event_keys SET event_id = $1 WHERE key = $2", [
        (Date.now() - hours * 3_600_000).toString(16).padStart(12, "0").padEnd(32, "0"),
        tenant.id,
      ]);
    await publish(1);
    await age(71.9);
    expect((await refusal(publish(2))).code).toBe("idempotency_conflict");
    await age(72.1);
    expect((await publish(2)).status).toBe("accepted");
  });
});
