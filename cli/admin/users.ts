import { publicId } from "@/lib/contract/ids";
import { invitation } from "@/lib/contract/schemas/auth";
import { validate } from "@/lib/contract/validate";
import { StartupError } from "@/lib/platform/process/startup-error";
import { createUserLink } from "@/lib/features/auth/users/create-link";
import { inviteUser } from "@/lib/features/auth/users/invite";
import { findUserByEmail } from "@/lib/features/auth/users/find-by-email";
import { issueAdminKey } from "@/lib/features/auth/api-keys/issue-admin-key";
import { withDatabase, withServices } from "./database";
import { print, type OutputOptions } from "@/cli/common/output";

interface Options extends OutputOptions {
  tenant?: string;
}

export async function printInvitation(email: string, options: Options & { role?: string }) {
  const { tenant, role = tenant ? "owner" : "admin" } = options;
  const input = validate(invitation, { email, tenant, role });
  const { link } = await withServices((caller, context) => inviteUser(input, caller, context));
  print(options, link, link.url);
}

export async function printResetLink(email: string, { tenant, json }: Options) {
  const link = await withServices(async (caller, context) => {
    const user = await findUserByEmail(context.db, email, tenant);
    if (user) return createUserLink({ id: publicId("usr", user.id), send_email: true }, caller, context);
    throw new StartupError(
      tenant
        ? `The tenant ${tenant} has no user ${email}. Check both, or use \`admin create\`.`
        : `There is no admin user ${email}. For a tenant's user, add --tenant.`,
    );
  });
  print({ json }, link, link.url);
}

export async function printAdminKey(options: OutputOptions): Promise<void> {
  const key = await withDatabase(({ db }) => issueAdminKey(db, "Admin key from the command line"));
  print(options, { key }, key);
}
