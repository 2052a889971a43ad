export const AMOUNT = { type: "object", required: ["amount"], properties: { amount: { type: "integer" } } };
export const TOTAL = { type: "object", required: ["total"], properties: { total: { type: "string" } } };

/** An event type for one test. With two web processes, `publish` uses the one that did not save the type. */
export async function newType(product, schemas = {}, fields = {}) {
  const [tenant, name] = [await product.newTenant(), `t${crypto.randomUUID()}`];
  const { eventTypes } = product.admin;
  const { events } = product.clientFor(product.hookhaul.adminKey, product.hookhaul.webs.at(-1).url);
  const put = (version, schema, more) => eventTypes.putVersion({ name, version, schema, ...more });
  await eventTypes.put({ name, ...fields });
  for (const [version, schema] of Object.entries(schemas)) await put(version, schema);
  const publish = (data, more) => events.publish({ tenant: tenant.id, type: name, data, ...more });
  return { tenant, name, put, publish, eventTypes };
}
