import { z } from "zod";
import { DAY_S } from "@/lib/contract/durations";
import { newEndpoint } from "@/lib/contract/schemas/endpoint";
import { readSecret, rotateSecret } from "@/lib/features/endpoints/secret";
import { ENDPOINT_PATH, endpointParams } from "./fields";
import { endpointIdOf } from "./lookups";
import { callIdempotent, route } from "./route";

const PREFIX = "whsec_";

/** Svix decodes a secret as Base64 even without the prefix, while Hookhaul would use its raw bytes. */
export const secret = z
  .string()
  .trim()
  .transform((value) => (/^wh(sec|sk|pk)_/.test(value) ? value : PREFIX + value))
  .pipe(newEndpoint.shape.secret.unwrap().unwrap());

const present = ({ secret }: { secret: string }) => ({
  key: /^wh(sec|pk)_/.test(secret) ? secret : PREFIX + Buffer.from(secret).toString("base64"),
});

const secretRoute = { params: endpointParams, permission: "manage_secrets" } as const;

export const secretRoutes = [
  route(
    { ...secretRoute, method: "GET", path: `${ENDPOINT_PATH}/secret`, status: 200 },
    async (input, caller, context) =>
      present(await readSecret({ id: await endpointIdOf(input, caller, context) }, caller, context)),
  ),
  route(
    {
      ...secretRoute,
      method: "POST",
      path: `${ENDPOINT_PATH}/secret/rotate`,
      body: z.strictObject({
        key: secret.nullish(),
        gracePeriodSeconds: z
          .int()
          .min(0)
          .max(7 * DAY_S)
          .nullish(),
      }),
      status: 200,
    },
    async (input, caller, context) => {
      const id = await endpointIdOf(input, caller, context);
      const rotation = { id, secret: input.key, grace_s: input.gracePeriodSeconds ?? DAY_S };
      return callIdempotent(rotateSecret, rotation, caller, context, present);
    },
  ),
];
