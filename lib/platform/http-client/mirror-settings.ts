import { z } from "zod";

const URL_HINT = "Give a URL such as http://mirror.internal:8080/hooks, with no user name or password.";
const RATE_HINT = "Give a share from 0 to 1, such as 0.01 for one request in a hundred.";

export const mirrorVariables = {
  HOOKHAUL_MIRROR_URL: z
    .url({ protocol: /^https?$/, error: URL_HINT })
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), URL_HINT)
    .optional(),
  HOOKHAUL_MIRROR_SECRET: z
    .string()
    .regex(
      /^whsec_[A-Za-z0-9+/]{32,}={0,2}$/,
      "Give whsec_ and then the output of `openssl rand -base64 32`.",
    )
    .optional(),
  HOOKHAUL_MIRROR_RATE: z.coerce.number<string>(RATE_HINT).min(0, RATE_HINT).max(1, RATE_HINT).default(0.01),
};
