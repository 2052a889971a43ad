import { z } from "zod";
import type { Role } from "@/lib/contract/permissions";
import { email, newPassword, password } from "./access";
import { id, text } from "./primitives";

export const passwordSignIn = z.object({ email, password, account: id("usr").optional() });
export const linkUse = z.object({ token: text(200) });
export const setupUse = z.object({ email });
export const linkSignIn = z.object({ password: newPassword });

export interface AccountChoice {
  id: string;
  role: Role;
  /** Its name. */
  tenant: string | null;
}

export interface LinkFacts {
  purpose: "setup" | "invite" | "reset";
  email: string | null;
  role: Role;
  /** Its name. */
  tenant: string | null;
}
