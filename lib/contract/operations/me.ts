import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { identity, newPassword, password } from "@/lib/contract/schemas/auth";

export const me = {
  get: operation({
    method: "GET",
    path: "/v1/me",
    summary: "Get the current identity",
    description: "Works with any key, portal link or signed-in user.",
    permission: "identify",
    response: identity,
  }),
  changePassword: operation({
    method: "POST",
    path: "/v1/me/password",
    summary: "Change your password",
    description:
      "Requires a signed-in user. Ends all of the user's sessions, and revokes the links that the user created.",
    permission: "identify",
    body: z.strictObject({ current_password: password, new_password: newPassword }),
  }),
};
