import { operation } from "@/lib/contract/operation";
import { identity } from "@/lib/contract/schemas/access";

export const me = {
  get: operation({
    method: "GET",
    path: "/v1/me",
    summary: "See who is calling",
    description: "Works with any key, portal link or signed-in user.",
    permission: "identify",
    status: 200,
    reply: identity,
  }),
};
