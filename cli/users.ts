import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { invitation } from "@/lib/contract/schemas/access";
import { validate } from "@/lib/contract/validate";
import { linkBase } from "@/lib/infra/own-url";
import { StartupError } from "@/lib/infra/startup-error";
import { operatorActor } from "@/lib/services/access/actor";
import { createContext, type Caller, type Context } from "@/lib/services/service";
import { createUserLink } from "@/lib/services/users/create-link";
import { inviteUser } from "@/lib/services/users/invite";
import { printFromDatabase } from "./database";

export function printInvitation(email: string, { role, tenant }: { role?: string; tenant?: string }) {
  return printLink(async (caller, context) => {
    const input = validate(invitation, { email, tenant, role: role ?? (tenant ? "owner" : "admin") });
    return (await inviteUser(input, caller, context)).link;
  });
}

export function printResetLink(email: string, { tenant }: { tenant?: string }) {
  return printLink(async (caller, context) => {
    const user = await context.db.prisma.user.findFirst({
      where: { email: email.toLowerCase(), tenant: tenant ? { externalId: tenant } : null },
    });
    if (user) return createUserLink({ id: publicId("usr", user.id) }, caller, context);
    throw new StartupError(
      tenant
        ? `The tenant ${tenant} has no user ${email}. Check both, or use the command invite.`
        : `There is no admin user ${email}. For a tenant's user, add --tenant.`,
    );
  });
}

function printLink(make: (caller: Caller, context: Context) => Promise<{ url: string }>) {
  return printFromDatabase(async (runtime) => {
    const caller = { actor: operatorActor("Command line"), baseUrl: linkBase(runtime.settings) };
    try {
      return (await make(caller, createContext(runtime))).url;
    } catch (error) {
      throw error instanceof HookhaulError ? new StartupError(error.message) : error;
    }
  });
}
