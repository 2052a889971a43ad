import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useSharedProduct } from "@/tests/support";

const product = useSharedProduct();

test("a previous secret is revoked alone, and the current one cannot be", async () => {
  const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
  const { endpoints, auditLog } = product.admin;
  const { id, secret: leaked } = await tenant.endpoint(receiver);
  const { secret: previous } = await endpoints.rotateSecret({ id });
  const { secret: current, secret_rotated_at } = await endpoints.rotateSecret({ id, grace_s: 3600 });
  const inAnHour = new Date(Date.parse(secret_rotated_at) + 3_600_000).toISOString();
  const { data } = await endpoints.secrets({ id });
  expect(data.map(({ hint, expires_at }) => [hint, expires_at])).toEqual([
    [current.slice(-4), null],
    [previous.slice(-4), inAnHour],
    [leaked.slice(-4), inAnHour],
  ]);

  const revoke = (index) => endpoints.revokeSecret({ id, secret_id: data[index].id });
  await revoke(2);
  await expect(revoke(2)).rejects.toMatchObject({ status: 404 });
  await expect(revoke(0)).rejects.toMatchObject({ status: 409 });
  expect((await endpoints.secrets({ id })).data).toEqual(data.slice(0, 2));
  await tenant.publish();
  const [request] = await receiver.received(1);
  request.verify(current);
  request.verify(previous);
  expect(() => request.verify(leaked)).toThrow(/signature/);
  expect((await auditLog.list({ tenant: tenant.id })).data[0]).toMatchObject({
    action: "endpoint.secret_revoked",
    detail: { secret_id: data[2].id },
  });
});

test("a secret that is rotated back in is listed once, and a short one has no hint", async () => {
  const { endpoints } = product.admin;
  const secret = "short-secret";
  const { id } = await (await product.newTenant()).endpoint(await startReceiver(), { secret });
  await endpoints.rotateSecret({ id, secret });
  expect((await endpoints.secrets({ id })).data).toMatchObject([{ hint: null, expires_at: null }]);
});

test("concurrent additions and removals of event types all apply", async () => {
  const { endpoints, subscriptions } = product.admin;
  const { id } = await (
    await product.newTenant()
  ).endpoint(await startReceiver(), { event_types: ["a", "b"] });
  await subscriptions.create({ id, event_type: "a", filter: new RawJson('{"data":1}') });
  await Promise.all([
    endpoints.update({ id, add_event_types: ["c", "b"] }),
    endpoints.update({ id, add_event_types: ["d"], remove_event_types: ["a", "never.there"] }),
  ]);
  const { event_types, filtered_event_types } = await endpoints.get({ id });
  expect([event_types.toSorted(), filtered_event_types]).toEqual([["b", "c", "d"], ["a"]]);
});

test("a preview for an endpoint agrees with what the endpoint then receives", async () => {
  const tenant = await product.newTenant();
  const { subscriptions } = product.admin;
  const { id } = await tenant.endpoint(await startReceiver(), { event_types: ["pay.done"] });
  const equals = (data) => new RawJson(JSON.stringify({ data }));
  const old = await subscriptions.create({ id, event_type: "pay.*", filter: equals(1) });
  await subscriptions.create({ id, event_type: "*", filter: equals(2) });
  const publish = () =>
    tenant.publishMany(4, (data) => ({ type: data === 0 ? "pay.done" : "pay.failed", data }));
  await publish();

  const change = { event_type: "pay.*", filter: equals(3), replaces: old.id };
  const { data } = await subscriptions.preview({ ...change, tenant: tenant.id, endpoint_id: id });
  expect(data.toReversed().map(({ matched }) => matched)).toEqual([false, false, false, true]);
  expect(data.toReversed().map(({ sent }) => sent)).toEqual([true, false, true, true]);
  await subscriptions.create({ ...change, id });
  expect((await publish()).map(({ matched_endpoints }) => matched_endpoints)).toEqual([1, 0, 1, 1]);

  const other = await product.newTenant();
  await expect(subscriptions.preview({ ...change, tenant: other.id, endpoint_id: id })).rejects.toMatchObject(
    { status: 404 },
  );
});

test("a pull endpoint's unused batch setting conflicts with nothing until it switches back to push", async () => {
  const { endpoints } = product.admin;
  const { id } = await (await product.newTenant()).endpoint(await startReceiver(), { config: { batch: {} } });
  await endpoints.update({ id, kind: "pull", config: { format: "raw" } });
  await expect(endpoints.update({ id, kind: "push" })).rejects.toMatchObject({
    errors: [{ field: "config.batch" }],
  });
});
