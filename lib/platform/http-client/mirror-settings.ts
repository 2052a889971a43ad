import { z } from "zod";

const A_URL = "Give a URL such as http://mirror.internal:8080/hooks, with no user name or password.";
const A_SHARE = "Give a share from 0 to 1, such as 0.01 for one request in a hundred.";

export const mirrorVariables = {
  HOOKHAUL_MIRROR_URL: z
    .url({ protocol: /^https?$/, error: A_URL })
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), A_URL)
    .optional(),
  HOOKHAUL_MIRROR_SECRET: z
    .string()
    .regex(
      /^whsec_[A-Za-z0-9+/]{32,}={0,2}$/,
      "Give whsec_ and then the output of `openssl rand -base64 32`.",
    )
    .optional(),
  HOOKHAUL_MIRROR_RATE: z.coerce.number<string>(A_SHARE).min(0, A_SHARE).max(1, A_SHARE).default(0.01),
};
