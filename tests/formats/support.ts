import { startReceiver } from "@/tests/support";

/** An endpoint with a tenant and a receiver of its own. */
export async function endpointOn(product, fields) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const endpoint = await tenant.endpoint(receiver, fields);
  return {
    ...endpoint,
    tenant,
    receiver,
    configure: (config) => product.admin.endpoints.update({ id: endpoint.id, config }),
    /** Publishes an event, and gives the request that brought it. */
    async deliver(event) {
      const count = receiver.requests.length;
      await tenant.publish(event);
      return (await receiver.received(count + 1))[count];
    },
  };
}
