import { z } from "zod";
import { publicId } from "@/lib/contract/ids";
import { customHeaders as headers } from "@/lib/contract/schemas/custom-headers";
import type { EndpointRecord } from "@/lib/features/endpoints/store";
import { updateEndpoint, type EndpointUpdate } from "@/lib/features/endpoints/update";
import type { Caller, Context } from "@/lib/features/common/service";
import { visibleHeaders, replaceableHeaders } from "@/lib/features/svix/headers";
import { ENDPOINT_PATH, endpointParams } from "./fields";
import { endpointOf } from "./lookups";
import { route } from "./route";

async function setHeaders(
  record: EndpointRecord,
  removed: string[],
  given: z.output<typeof headers>,
  caller: Caller,
  context: Context,
): Promise<void> {
  const patch = { ...Object.fromEntries(removed.map((name) => [name, null])), ...given };
  const update: EndpointUpdate = {
    id: publicId("ep", record.id),
    config: { headers: patch },
    svix: { headers: given },
  };
  await updateEndpoint(update, caller, context);
}

const headersRoute = { path: `${ENDPOINT_PATH}/headers`, params: endpointParams };
const writeRoute = { ...headersRoute, permission: "manage_endpoints", status: 204 } as const;

export const headerRoutes = [
  route({ ...headersRoute, method: "GET", permission: "read", status: 200 }, async (input, caller, context) =>
    visibleHeaders(context, caller.actor, await endpointOf(input, caller, context)),
  ),
  route(
    { ...writeRoute, method: "PUT", body: z.strictObject({ headers }) },
    async (input, caller, context) => {
      const record = await endpointOf(input, caller, context);
      await setHeaders(
        record,
        replaceableHeaders(context, caller.actor, record),
        input.headers,
        caller,
        context,
      );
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
      await setHeaders(record, input.deleteHeaders ?? [], input.headers, caller, context);
    },
  ),
];
