import { expect, test } from "vitest";
import { slaCsv } from "@/components/stats/sla-csv";
import { uuidOf } from "@/lib/contract/ids";
import { reportableMonths } from "@/lib/contract/schemas/sla";
import {
  recordReceiverDelay,
  recordGroupStall,
  internalWaitMs,
  groupStallMs,
} from "@/lib/pipeline/rollups/sla-attribution";
import { wasLastAttemptWithinSla } from "@/lib/pipeline/rollups/sla-miss";
import { rollupExpiryOf, GRAINS } from "@/lib/pipeline/rollups/grains";
import { laneOf, upTo } from "@/tests/pipeline/support";
import { ENDLESS, killSandboxes } from "@/tests/formats/support";
import { startReceiver, useProduct } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { ONE_ATTEMPT } from "@/tests/support/history";
import { DAY, MINUTE, rebuild, rollupsAggregated, writeHistory } from "./support";

const product = useProduct();
keepWithinOneMonth();

const FIELDS = ["deliveries", "on_time", "missed_by_hookhaul", "missed_by_receiver", "pending"];

/** Both months, in case a month has just begun. */
async function reportOn({ tenant }, names = FIELDS) {
  const months = reportableMonths(Date.now()).slice(0, 2);
  const pages = await Promise.all(
    months.map((month) => product.admin.stats.sla({ tenant: tenant.id, month })),
  );
  return names.map((name) => pages[0].data[0][name] + pages[1].data[0][name]);
}

/** Queues deliveries that fell due two minutes ago, on a lane that has been in `state` since before that. */
async function overdue(
  lane,
  count,
  { state = null, agoMs = 2 * MINUTE, attempts = 0, chain = null, parked = false } = {},
) {
  await writeHistory(product, lane, Array(count).fill({ agoMs, status: "pending" }));
  await product.sql(
    `WITH woken AS (UPDATE lanes SET wake_at = now(), state = $2 WHERE endpoint_id = $1)
     INSERT INTO pending_deliveries (delivery_id, endpoint_id, event_id, tenant_id, event_type, size_bytes, due_at,
       attempts, is_retry, chain, parked)
     SELECT id, endpoint_id, event_id, tenant_id, event_type, 2, now() - interval '2 minutes', $3, $3 > 0, $4, $5
     FROM deliveries WHERE endpoint_id = $1`,
    [
      uuidOf(lane.id),
      state && { mends: 0, failures: 0, failedTypes: [], refusedTypes: [], ...state },
      attempts,
      chain,
      parked,
    ],
  );
}

test("the report separates Hookhaul's delay from the receiver's", async () => {
  const [internalOutage, resumed, rejecting, waiting] = await Promise.all([
    laneOf(product, () => 200, { max_concurrency: 1 }),
    laneOf(product),
    laneOf(product, ({ json }) => (json.data ? 200 : 500), ONE_ATTEMPT),
    laneOf(product),
  ]);
  await overdue(internalOutage, 12);
  await overdue(resumed, 4, { state: { pausedAt: Date.now() - 3 * MINUTE } });
  await product.admin.endpoints.pause({ id: waiting.id });
  const lanes = [internalOutage, resumed, rejecting, waiting];
  await Promise.all(lanes.map(({ tenant }) => tenant.publishMany(3)));
  await Promise.all(lanes.slice(0, 3).map(({ tenant }) => tenant.settled()));

  expect(await Promise.all(lanes.map((lane) => reportOn(lane)))).toEqual([
    [15, 3, 12, 0, 0],
    [7, 3, 0, 4, 0],
    [3, 2, 0, 1, 0],
    [0, 0, 0, 0, 3],
  ]);
  expect((await product.admin.stats.sla({ tenant: rejecting.tenant.id })).data).toMatchObject([
    { on_time_share: 2 / 3, hookhaul_share: 1 },
  ]);
  await expect(product.admin.stats.sla({ month: "2020-01" })).rejects.toMatchObject({ status: 422 });
});

/** Checks the figures as they were recorded, and again as they are rebuilt. */
async function expectBeforeAndAfterRebuild(read, expected) {
  await expect.poll(read).toEqual(expected);
  await rollupsAggregated(product);
  await rebuild(product);
  await expect.poll(read).toEqual(expected);
}

test("a late replay is neither on time nor a second miss", async () => {
  const lane = await laneOf(product, () => 500, ONE_ATTEMPT);
  const { tenant } = lane;
  await overdue(lane, 3);
  await tenant.settled();
  const replay = async (filter) => {
    for (const { id } of await tenant.deliveries(filter)) await product.admin.deliveries.replay({ id });
    await tenant.settled();
  };
  await replay({ replayed: false });
  lane.receiver.answer = () => 200;
  await replay({ replayed: false });
  await tenant.publish();
  await tenant.settled();

  const read = async () => {
    const { deliveries, delivered_within_30s } = (await product.admin.stats.get({ tenant: tenant.id }))
      .totals;
    return [await reportOn(lane), deliveries.delivered, deliveries.dead_lettered, delivered_within_30s];
  };
  await expectBeforeAndAfterRebuild(read, [[4, 1, 3, 0, 0], 4, 6, 1 / 4]);
});

test("deliveries that a suspension held are not the receiver's miss, unless they were late before it", async () => {
  async function heldFor(interval, { kind = "push", twice = false, ...backlog } = {}) {
    const lane = await laneOf(product);
    const setStatus = (status) => product.admin.tenants.update({ id: lane.tenant.id, status });
    await product.admin.endpoints.update({ id: lane.id, kind });
    await setStatus("suspended");
    await product.sql("UPDATE tenants SET suspended_at = now() - $1::interval WHERE external_id = $2", [
      interval,
      lane.tenant.id,
    ]);
    await overdue(lane, 3, { state: { pausedAt: Date.now() - 3 * MINUTE }, ...backlog });
    for (const status of twice ? ["active", "suspended", "active"] : ["active"]) await setStatus(status);
    while (kind === "pull" && (await lane.tenant.deliveries({ status: "pending" })).length > 0) {
      const { data } = await product.admin.endpoints.pull({ id: lane.id });
      if (data.length > 0)
        await product.admin.endpoints.ack({
          id: lane.id,
          delivery_ids: data.map(({ delivery_id }) => delivery_id),
        });
    }
    await lane.tenant.settled();
    return lane;
  }
  const lanes = await Promise.all([
    heldFor("3 minutes"),
    heldFor("3 minutes", { chain: "k" }),
    heldFor("3 minutes", { kind: "pull", twice: true }),
    heldFor("1 minute", { kind: "pull" }),
  ]);

  const names = ["missed_by_suspension", "missed_by_hookhaul", "missed_by_receiver"];
  await expectBeforeAndAfterRebuild(
    () => Promise.all(lanes.map((lane) => reportOn(lane, names))),
    [
      [3, 0, 0],
      [3, 0, 0],
      [3, 0, 0],
      [0, 0, 3],
    ],
  );
});

test("an outage is Hookhaul's miss for ordered events and retries too, unless they were late already", async () => {
  const backlogs = [
    { chain: "k" },
    { attempts: 1 },
    { chain: "k", attempts: 1, agoMs: 10 * MINUTE },
    { chain: "k", state: { pausedAt: Date.now() - 3 * MINUTE } },
  ];
  const reports = backlogs.map(async (backlog) => {
    const lane = await laneOf(product);
    await overdue(lane, 12, backlog);
    await lane.tenant.settled();
    return reportOn(lane);
  });
  expect(await Promise.all(reports)).toEqual([
    [12, 0, 12, 0, 0],
    [12, 0, 12, 0, 0],
    [12, 0, 0, 12, 0],
    [12, 0, 0, 12, 0],
  ]);
});

test("a backlog that waited to be pulled stays the receiver's once it is pushed", async () => {
  const lane = await laneOf(product);
  await product.admin.endpoints.update({ id: lane.id, kind: "pull" });
  await overdue(lane, 3);
  await expect.poll(async () => (await lane.row()).state?.target).toBe("pull");
  await product.admin.endpoints.update({ id: lane.id, kind: "push" });
  await lane.tenant.settled();
  expect(await reportOn(lane)).toEqual([3, 0, 0, 3, 0]);
});

test("parked deliveries stay the receiver's once ordering is switched off", async () => {
  const lane = await laneOf(product);
  await overdue(lane, 3, { chain: "k", parked: true });
  await product.admin.endpoints.update({ id: lane.id, config: { ordering: "none" } });
  await lane.tenant.settled();
  expect(await reportOn(lane)).toEqual([3, 0, 0, 3, 0]);
});

test("a delivery whose sandbox is killed is Hookhaul's miss, whether or not it was already late", async () => {
  const reports = [25_000, 2 * MINUTE].map(async (agoMs) => {
    const lane = await laneOf(product, undefined, { transformation: ENDLESS });
    await killSandboxes(product, lane.tenant, () => overdue(lane, 1, { agoMs }));
    await product.admin.endpoints.update({ id: lane.id, config: { transformation: null } });
    await lane.tenant.settled();
    return reportOn(lane);
  });
  expect(await Promise.all(reports)).toEqual([
    [1, 0, 1, 0, 0],
    [1, 0, 1, 0, 0],
  ]);
});

test("a delivery that waits behind its tenant's own runaway expression is not Hookhaul's miss", async () => {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await Promise.all(upTo(2).map(() => tenant.endpoint(receiver, { config: { transformation: ENDLESS } })));
  await tenant.publish();
  await tenant.settled();
  expect(await reportOn({ tenant })).toEqual([2, 0, 0, 2, 0]);
});

test("an endpoint that is paused, at a limit or under Retry-After is throttled, and an idle endpoint is not", async () => {
  const lanes = await Promise.all([
    laneOf(product, () => 200, { max_concurrency: 1 }),
    laneOf(product, () => 200, { rate_limit: { per_second: 0.1 } }),
    laneOf(product, () => ({ status: 500, headers: { "retry-after": "600" } })),
    laneOf(product, () => 200, { max_concurrency: 2 }),
    laneOf(product),
    laneOf(product),
  ]);
  const [fullOfRetries, paused] = lanes.slice(3);
  await product.admin.endpoints.pause({ id: paused.id });
  await Promise.all(
    lanes.map((lane) => (lane === fullOfRetries ? overdue(lane, 1, { attempts: 1 }) : lane.tenant.publish())),
  );
  await Promise.all(lanes.map((lane) => (lane === paused ? lane.holder() : lane.recorded(1))));
  const [worker] = product.hookhaul.workers;
  const isThrottled = ({ state }) => Boolean(state?.spellUntil ?? state?.pausedAt);
  worker.signal("SIGTERM");
  await worker.exited;
  expect((await Promise.all(lanes.map(({ row }) => row()))).map(isThrottled)).toEqual([
    true,
    true,
    true,
    true,
    true,
    false,
  ]);
});

test("a wait is Hookhaul's until the endpoint's throttled period begins, and again after a gap in that period", () => {
  const state = {};
  for (let second = 100; second < 200; second += 2)
    recordReceiverDelay(state, second * 1000, (second + 2) * 1000);
  expect(internalWaitMs(state, 40_000, 200_000)).toBe(60_000);
  expect(internalWaitMs(state, 120_000, 200_000)).toBeLessThan(0);
  expect(internalWaitMs(state, 190_000, 260_000)).toBe(70_000);
});

test("a stall counts for parked deliveries whose 30 seconds it overlaps, and grows with each ordering key that it delayed", () => {
  const state = {};
  recordGroupStall(state, 100_000, 160_000);
  recordGroupStall(state, 80_000, 161_000);
  recordGroupStall(state, 200_000, 203_000);
  const stalled = (dueAt) => groupStallMs(state, dueAt);
  expect([10_000, 70_000, 120_000, 170_000].map(stalled)).toEqual([0, 81_000, 41_000, 0]);
  recordGroupStall(state, 500_000, 540_000);
  expect([120_000, 490_000].map(stalled)).toEqual([0, 40_000]);
});

test("a gap in a throttled period is not a stall of the backlog, but an outage after the period is", () => {
  const state = {};
  recordReceiverDelay(state, 0, 100_000);
  recordGroupStall(state, 0, 108_000);
  recordReceiverDelay(state, 108_000, 200_000);
  recordGroupStall(state, 0, 200_000);
  expect(groupStallMs(state, 0)).toBe(0);
  recordGroupStall(state, 0, 260_000);
  expect([0, 190_000].map((dueAt) => groupStallMs(state, dueAt))).toEqual([0, 60_000]);
});

test("only the failure that pushes a delivery past 30 seconds is its last attempt within the SLA target", () => {
  const retry = (delayMs) => ({ status: "pending", delayMs });
  expect([
    wasLastAttemptWithinSla(0, 100, retry(5000)),
    wasLastAttemptWithinSla(5100, 5200, retry(5 * MINUTE)),
    wasLastAttemptWithinSla(6 * MINUTE, 7 * MINUTE, { status: "dead_lettered" }),
  ]).toEqual([false, true, false]);
});

test("the rollups keep every month that can be asked for", () => {
  for (let now = Date.UTC(2027, 0, 1) - 1; now < Date.UTC(2029, 0, 1); now += DAY) {
    expect(Date.parse(reportableMonths(now).at(-1))).toBeGreaterThanOrEqual(
      rollupExpiryOf(GRAINS.at(-1), now),
    );
  }
});

test("a tenant's name stays text in the CSV", async () => {
  const { id } = await product.newTenant({ name: '=SUM(A1),"x"\n2' });
  const { data } = await product.admin.stats.sla({ tenant: id });
  expect(slaCsv(data).split("\r\n").slice(0, 2)).toEqual([
    expect.stringMatching(/^\uFEFFtenant,name,month,deliveries,on_time,missed_by_hookhaul,/),
    `"${id}","'=SUM(A1),""x""\n2","${data[0].month}","0","0","0","0","0","","","","","0"`,
  ]);
});
