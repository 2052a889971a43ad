import { expect, test } from "vitest";
import { laneOf } from "@/tests/pipeline/support";
import { useSharedProduct } from "@/tests/support";
import { waitForTask } from "@/tests/support/history";
import { hold } from "./support";

const product = useSharedProduct();

test("a hold's selection cancels and restores what it holds, including later replays of its events", async () => {
  const { tenant, receiver } = await laneOf(product);
  await tenant.publish({ data: "bad" });
  const [{ id, created_at }] = await tenant.settled();
  const selection = { tenant: tenant.id, until: new Date(Date.parse(created_at) + 1).toISOString() };
  const placed = await hold(product, selection);
  const everything = await hold(product, { tenant: tenant.id });
  await product.admin.deliveries.replay({ id });
  await tenant.publish({ data: "good" });

  const { cancellations, replays } = product.admin;
  expect(await cancellations.create({ selection, dry_run: true })).toEqual({ total: 1 });
  expect(await waitForTask(product, await cancellations.create({ selection }))).toMatchObject({
    cancelled: 1,
  });
  await placed.release();
  await everything.release();
  await tenant.settled();
  expect(receiver.requests.map(({ json }) => json.data)).toEqual(["bad", "good"]);

  const undo = await replays.create({ ...selection, include: ["cancelled"] });
  expect(await waitForTask(product, undo)).toMatchObject({ queued: 1 });
  await tenant.settled();
  expect(receiver.requests.map(({ json }) => json.data)).toEqual(["bad", "good", "bad"]);
});
