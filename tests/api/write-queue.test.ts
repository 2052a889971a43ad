import { expect, test } from "vitest";
import { WriteQueue } from "@/lib/pipeline/publish/write-queue";
import { gate } from "@/tests/support";
import { times } from "./helpers";

/** A queue whose statements end when the test says so. */
function blockedQueue() {
  const [statement, written] = [gate(), []];
  const queue = new WriteQueue(async (groups) => {
    await statement.opened;
    written.push(...groups.map(([{ tenantId }]) => tenantId));
    return groups.map(() => ({ stored: true }));
  });
  const write = (tenantId, events, endpoints) => {
    const event = {
      tenantId,
      draft: { bytes: Buffer.from("{}") },
      deliveries: Array(endpoints),
      filterLimitEndpoints: [],
    };
    return queue.write(Array(events).fill(event)).then(
      () => 202,
      ({ status }) => status,
    );
  };
  return { write, written, open: statement.open };
}

test("while 1,000 events for 100 endpoints are stored, only their own tenant is rejected", async () => {
  const { write, open } = blockedQueue();
  const responses = [write(1, 1000, 100), write(2, 1000, 1), write(2, 1000, 1), write(1, 1000, 100)];
  open();
  expect(await Promise.all(responses)).toEqual([202, 202, 202, 503]);
  expect(await write(1, 1000, 100)).toBe(202);
});

test("a request goes ahead of another tenant's backlog", async () => {
  const { write, written, open } = blockedQueue();
  const flood = times(1000, () => write(1, 1, 100));
  const other = write(2, 1, 1);
  open();
  expect([await other, new Set(await flood)]).toEqual([202, new Set([202, 503])]);
  expect(written.indexOf(2)).toBe(1);
});
