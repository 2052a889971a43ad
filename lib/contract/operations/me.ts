import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { identity, newPassword, password } from "@/lib/contract/schemas/auth";

export const me = {
  get: operation({
    method: "GET",
    path: "/v1/me",
    summary: "See who is calling",
    description: "Works with any key, portal link or signed-in user.",
    permission: "identify",
    status: 200,
    response: identity,
  }),
  changePassword: operation({
    method: "POST",
    path: "/v1/me/password",
    summary: "Change your password",
    description: "For a signed-in user. It ends all of their sessions, and the links that they made.",
    permission: "identify",
    body: z.strictObject({ current_password: password, new_password: newPassword }),
    status: 204,
  }),
};
