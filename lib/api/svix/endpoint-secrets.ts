import { z } from "zod";
import { DAY_S } from "@/lib/contract/durations";
import { newEndpoint } from "@/lib/contract/schemas/endpoint";
import { readSecret, rotateSecret } from "@/lib/features/endpoints/secret";
import { ENDPOINT_PATH } from "./fields";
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

export const secretRoutes = [
  route(
    { method: "GET", path: `${ENDPOINT_PATH}/secret`, permission: "manage_secrets" },
    async (input, caller, context) =>
      present(await readSecret({ id: await endpointIdOf(input, caller, context) }, caller, context)),
  ),
  route(
    {
      method: "POST",
      path: `${ENDPOINT_PATH}/secret/rotate`,
      permission: "manage_secrets",
      body: z.strictObject({
        key: secret.nullish(),
        gracePeriodSeconds: z
          .int()
          .min(0)
          .max(7 * DAY_S)
          .nullish(),
      }),
    },
    async (input, caller, context) => {
      const id = await endpointIdOf(input, caller, context);
      const rotation = { id, secret: input.key, grace_s: input.gracePeriodSeconds ?? DAY_S };
      return callIdempotent(rotateSecret, rotation, caller, context, present);
    },
  ),
];
