import { z } from "zod";
import { publicId } from "@/lib/contract/ids";
import { customHeaders as headers } from "@/lib/contract/schemas/custom-headers";
import type { EndpointRecord } from "@/lib/services/endpoints/record";
import { updateEndpoint } from "@/lib/services/endpoints/update";
import type { Caller, Context } from "@/lib/services/service";
import { headersOf, markingHeaders, replaceableHeaders } from "@/lib/services/svix/headers";
import { ENDPOINT, ofEndpoint } from "./fields";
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
  const withEndpoint = markingHeaders(context, caller.actor, given);
  const id = publicId("ep", record.id);
  await updateEndpoint({ id, config: { headers: patch } }, { ...caller, withEndpoint }, context);
}

const ofHeaders = { path: `${ENDPOINT}/headers`, params: ofEndpoint };
const setting = { ...ofHeaders, permission: "manage_endpoints", status: 204 } as const;

export const headerRoutes = [
  route({ ...ofHeaders, method: "GET", permission: "read", status: 200 }, async (input, caller, context) =>
    headersOf(context, caller.actor, await endpointOf(input, caller, context)),
  ),
  route({ ...setting, method: "PUT", body: z.strictObject({ headers }) }, async (input, caller, context) => {
    const record = await endpointOf(input, caller, context);
    await setHeaders(
      record,
      replaceableHeaders(context, caller.actor, record),
      input.headers,
      caller,
      context,
    );
  }),
  route(
    {
      ...setting,
      method: "PATCH",
      body: z.strictObject({ headers, deleteHeaders: z.array(z.string()).nullish() }),
    },
    async (input, caller, context) => {
      const record = await endpointOf(input, caller, context);
      await setHeaders(record, input.deleteHeaders ?? [], input.headers, caller, context);
    },
  ),
];
