import { randomBytes } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { startReceiver } from "@/tests/support";

export const uniqueName = () => `s${randomBytes(6).toString("hex")}`;

/** A tenant with a receiver, and a name for a source of its own, which is deleted when the test ends. */
export async function stageFor(product, defaultsFor) {
  const [tenant, receiver, name] = [await product.newTenant(), await startReceiver(), uniqueName()];
  await tenant.endpoint(receiver);
  const { sources, events } = product.admin;
  onTestFinished(() => sources.delete({ name }).catch(() => {}));
  const stage = {
    name,
    tenant,
    receiver,
    body: (data, fields) => JSON.stringify({ tenant: tenant.id, type: "order.created", data, ...fields }),
    save: async (fields) => sources.put({ name, ...(await defaultsFor(name)), ...fields }),
    /** The message of the error that saving gives. */
    refusal: (fields) =>
      stage.save(fields).then(
        () => expect.unreachable("The source was saved."),
        (error) => error.message,
      ),
    source: () => sources.get({ name }),
    pause: () => sources.pause({ name }),
    resume: () => sources.resume({ name }),
    rejected: async () => (await sources.listRejected({ name })).data,
    /** Oldest first. */
    events: async () => (await events.list({ tenant: tenant.id, limit: 250 })).data.reverse(),
    /** Waits until exactly these events have arrived, in any order. */
    async expectData(expected) {
      const sorted = (values) => values.map((each) => JSON.stringify(each)).sort();
      await expect
        .poll(() => sorted(receiver.requests.map(({ json }) => json.data)))
        .toEqual(sorted(expected));
      expect(await stage.events()).toHaveLength(expected.length);
    },
    expectSource: (fields) => expect.poll(stage.source).toMatchObject(fields),
  };
  return stage;
}
