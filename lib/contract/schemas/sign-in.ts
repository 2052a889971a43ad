import { z } from "zod";
import type { Role } from "@/lib/contract/permissions";
import { email, newPassword, password } from "./auth";
import { id, text } from "./primitives";

export const passwordSignIn = z.object({ email, password, account: id("usr").optional() });
export const linkTokenFields = z.object({ token: text(200) });
export const setupFields = z.object({ email });
export const forgotPasswordFields = z.object({ email });
export const linkSignIn = z.object({ password: newPassword });

export interface AccountChoice {
  id: string;
  role: Role;
  /** The tenant's name. */
  tenant: string | null;
}

export interface AccountLinkDetails {
  purpose: "setup" | "invite" | "reset";
  email: string | null;
  role: Role;
  /** The tenant's name. */
  tenant: string | null;
}
