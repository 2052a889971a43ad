import { z } from "zod";
import { DAY_S } from "@/lib/contract/durations";
import { publicId } from "@/lib/contract/ids";
import { customHeaders } from "@/lib/contract/schemas/custom-headers";
import { newEndpoint } from "@/lib/contract/schemas/endpoint";
import { presentEndpoint } from "@/lib/services/endpoints/present";
import type { EndpointRecord } from "@/lib/services/endpoints/record";
import { readSecret, rotateSecret } from "@/lib/services/endpoints/secret";
import { updateEndpoint } from "@/lib/services/endpoints/update";
import type { Caller, Context } from "@/lib/services/service";
import { ENDPOINT, ofEndpoint } from "./fields";
import { endpointIdOf, endpointOf } from "./lookups";
import { route } from "./route";

const PREFIX = "whsec_";

/** To Svix a secret is Base64 with or without the prefix, while to Hookhaul one without it is its own bytes. */
export const secret = z
  .string()
  .trim()
  .transform((value) => (/^wh(sec|sk|pk)_/.test(value) ? value : PREFIX + value))
  .pipe(newEndpoint.shape.secret.unwrap().unwrap());

export const headers = customHeaders;

const headerNames = (context: Context, record: EndpointRecord) =>
  Object.keys(presentEndpoint(context, record).config.headers);

async function setHeaders(
  record: EndpointRecord,
  removed: string[],
  given: z.output<typeof headers>,
  caller: Caller,
  context: Context,
): Promise<void> {
  const patch = { ...Object.fromEntries(removed.map((name) => [name, null])), ...given };
  await updateEndpoint({ id: publicId("ep", record.id), config: { headers: patch } }, caller, context);
}

const ofSecret = { params: ofEndpoint, permission: "manage_secrets" } as const;
const ofHeaders = { path: `${ENDPOINT}/headers`, params: ofEndpoint };
const settingHeaders = { ...ofHeaders, permission: "manage_endpoints", status: 204 } as const;

export const secretRoutes = [
  route(
    { ...ofSecret, method: "GET", path: `${ENDPOINT}/secret`, status: 200 },
    async (input, caller, context) => {
      const { secret } = await readSecret(
        { id: await endpointIdOf(input, caller, context) },
        caller,
        context,
      );
      return { key: /^wh(sec|pk)_/.test(secret) ? secret : PREFIX + Buffer.from(secret).toString("base64") };
    },
  ),
  route(
    {
      ...ofSecret,
      method: "POST",
      path: `${ENDPOINT}/secret/rotate`,
      body: z.strictObject({
        key: secret.nullish(),
        gracePeriodSeconds: z
          .int()
          .min(0)
          .max(7 * DAY_S)
          .nullish(),
      }),
      status: 204,
    },
    async (input, caller, context) => {
      const id = await endpointIdOf(input, caller, context);
      await rotateSecret(
        { id, secret: input.key, grace_s: input.gracePeriodSeconds ?? DAY_S },
        caller,
        context,
      );
    },
  ),
  route({ ...ofHeaders, method: "GET", permission: "read", status: 200 }, async (input, caller, context) => ({
    headers: {},
    sensitive: headerNames(context, await endpointOf(input, caller, context)),
  })),
  route(
    { ...settingHeaders, method: "PUT", body: z.strictObject({ headers }) },
    async (input, caller, context) => {
      const record = await endpointOf(input, caller, context);
      await setHeaders(record, headerNames(context, record), input.headers, caller, context);
    },
  ),
  route(
    {
      ...settingHeaders,
      method: "PATCH",
      body: z.strictObject({ headers, deleteHeaders: z.array(z.string()).nullish() }),
    },
    async (input, caller, context) =>
      setHeaders(
        await endpointOf(input, caller, context),
        input.deleteHeaders ?? [],
        input.headers,
        caller,
        context,
      ),
  ),
];
