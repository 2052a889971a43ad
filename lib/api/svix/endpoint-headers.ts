import { z } from "zod";
import { publicId } from "@/lib/contract/ids";
import { customHeaders as headers } from "@/lib/contract/schemas/custom-headers";
import type { EndpointRecord } from "@/lib/features/endpoints/store";
import { updateEndpoint, type EndpointUpdate } from "@/lib/features/endpoints/update";
import { visibleHeaders, replaceableHeaders } from "@/lib/features/svix/headers";
import { ENDPOINT_PATH } from "./fields";
import { endpointOf } from "./lookups";
import { readRoute, route } from "./route";

function headerUpdate(
  { id }: EndpointRecord,
  removed: string[],
  given: z.output<typeof headers>,
): EndpointUpdate {
  const patch = { ...Object.fromEntries(removed.map((name) => [name, null])), ...given };
  return { id: publicId("ep", id), config: { headers: patch }, svix: { headers: given } };
}

const path = `${ENDPOINT_PATH}/headers`;
const writeRoute = { path, permission: "manage_endpoints", status: 204 } as const;

export const headerRoutes = [
  readRoute({ path }, async (input, caller, context) =>
    visibleHeaders(context, caller.actor, await endpointOf(input, caller, context)),
  ),
  route(
    { ...writeRoute, method: "PUT", body: z.strictObject({ headers }) },
    async (input, caller, context) => {
      const record = await endpointOf(input, caller, context);
      const removed = replaceableHeaders(context, caller.actor, record);
      await updateEndpoint(headerUpdate(record, removed, input.headers), caller, context);
    },
  ),
  route(
    {
      ...writeRoute,
      method: "PATCH",
      body: z.strictObject({ headers, deleteHeaders: z.array(z.string()).nullish() }),
    },
    async (input, caller, context) => {
      const record = await endpointOf(input, caller, context);
      await updateEndpoint(headerUpdate(record, input.deleteHeaders ?? [], input.headers), caller, context);
    },
  ),
];
