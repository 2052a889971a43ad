import { expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { scrape } from "@/tests/metrics/support";
import { laneOf } from "@/tests/pipeline/support";
import { startReceiver, useProduct } from "@/tests/support";
import { hold, waitReasons } from "./support";

const product = useProduct({ workers: 0 });

const create = (body) => product.request("POST", "/v1/holds", { body: { reason: "Test", ...body } });

test("a hold is listed with its count and its author, and is in the audit log", async () => {
  const { tenant } = await laneOf(product);
  await tenant.publishMany(3);
  const selection = { tenant: tenant.id, event_type: "order.*" };
  const placed = await product.admin.holds.create({ selection, reason: "Wrong amounts" });
  const { id } = placed;
  expect(placed).toMatchObject({
    reason: "Wrong amounts",
    held: 3,
    created_by: (await product.admin.me.get({})).name,
  });
  expect(placed.selection).toEqual(selection);
  await tenant.publish();
  await expect.poll(() => product.admin.holds.list({})).toEqual({ data: [{ ...placed, held: 4 }] });
  expect(await product.admin.holds.get({ id })).toMatchObject({ id, held: 4 });

  await product.admin.holds.release({ id });
  for (const method of ["GET", "DELETE"])
    expect((await product.request(method, `/v1/holds/${id}`)).status).toBe(404);
  const entry = { target_id: id, tenant: null, detail: { selection, reason: "Wrong amounts" } };
  expect((await product.admin.auditLog.list({ limit: 2 })).data).toMatchObject([
    { action: "hold.released", ...entry },
    { action: "hold.created", ...entry },
  ]);
});

test("a mistake in a selection is an error, and holds nothing", async () => {
  const [lane, other] = [await laneOf(product), await product.newTenant()];
  const time = "2026-07-01T00:00:00Z";
  for (const [body, status] of [
    [{}, 422],
    [{ selection: null }, 422],
    [{ selection: [] }, 422],
    [{ selection: {}, tenant: other.id }, 422],
    [{ selection: {}, reason: " " }, 422],
    [{ selection: { tennant: other.id } }, 422],
    [{ selection: { tenant: "" } }, 422],
    [{ selection: { tenant: null } }, 422],
    [{ selection: { tag: "" } }, 422],
    [{ selection: { event_type: "*.created" } }, 422],
    [{ selection: { cause: "timeout" } }, 422],
    [{ selection: { since: time, until: time } }, 422],
    [{ selection: { tenant: "nobody" } }, 404],
    [{ selection: { endpoint_id: `ep_${"0".repeat(32)}` } }, 404],
    [{ selection: { tenant: other.id, endpoint_id: lane.id } }, 404],
  ])
    expect((await create(body)).status, JSON.stringify(body)).toBe(status);
  expect((await product.admin.holds.list({})).data).toEqual([]);
});

test("each field narrows what is held", async () => {
  const [{ tenant }, stranger] = [await laneOf(product), await laneOf(product)];
  await stranger.tenant.publish();
  await tenant.publish({ type: "a_b.c", tags: ["Bad"] });
  await tenant.publish({ type: "axb.c", tags: ["bad", "other"] });
  await expect
    .poll(() => Date.now())
    .toBeGreaterThan(Date.parse((await tenant.deliveries())[0].created_at) + 50);
  const second = await tenant.endpoint(await startReceiver(), { event_types: ["a_b"] });
  await tenant.publish({ type: "a_b" });
  const all = (await tenant.deliveries()).toReversed();
  const between = new Date(Date.parse(all[1].created_at) + 25).toISOString();

  for (const [selection, indexes] of [
    [{}, [0, 1, 2, 3]],
    [{ event_type: "*" }, [0, 1, 2, 3]],
    [{ event_type: "a_b" }, [2, 3]],
    [{ event_type: "a_b.*" }, [0]],
    [{ tag: "bad" }, [1]],
    [{ tag: "bad", event_type: "a_b.*" }, []],
    [{ endpoint_id: second.id }, [all.findIndex(({ endpoint_id }) => endpoint_id === second.id)]],
    [{ since: between }, [2, 3]],
    [{ until: between }, [0, 1]],
  ]) {
    const placed = await hold(product, { tenant: tenant.id, ...selection });
    const held = (await waitReasons(tenant)).flatMap((reason, n) => (reason === "hold" ? n : []));
    expect([placed.held, held], JSON.stringify(selection)).toEqual([indexes.length, indexes]);
    expect(await waitReasons(stranger.tenant)).toEqual(["turn"]);
    await placed.release();
  }
});

test("the number of holds is limited", async () => {
  const tenant = await product.newTenant();
  for (let n = 0; n < 100; n++) await hold(product, { tenant: tenant.id });
  expect((await create({ selection: {} })).json.code).toBe("limit_reached");
});

test("metrics show the age of the oldest hold", async () => {
  const read = async () => {
    const { sum } = await scrape(product, product.hookhaul.webs[0]);
    return [sum("hookhaul_holds"), Math.floor(sum("hookhaul_oldest_hold_seconds") / 3600)];
  };
  await expect.poll(read).toEqual([0, 0]);
  const [older] = [await hold(product, { tag: "a" }), await hold(product, { tag: "b" })];
  const twoHoursAgo = (Date.now() - 2.5 * 3_600_000).toString(16).padStart(12, "0").padEnd(32, "0");
  await product.sql("UPDATE holds SET id = $1 WHERE id = $2", [twoHoursAgo, uuidOf(older.id)]);
  await expect.poll(read).toEqual([2, 2]);
  await product.admin.holds.release({ id: `hld_${twoHoursAgo}` });
});
