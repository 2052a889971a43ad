import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { forgotPasswordFields } from "@/lib/contract/schemas/sign-in";
import { validate } from "@/lib/contract/validate";
import { publicBaseUrl } from "@/lib/platform/config/base-url";
import { sql } from "@/lib/platform/database/database";
import { oneLine } from "@/lib/platform/mail/text";
import { addAccountLink } from "@/lib/features/auth/users/account-link";
import type { Context } from "@/lib/features/common/service";

/** As long as the rate limit's window, so that a user whose limit a stranger used up still has a working link. */
const TTL_HOURS = 1;

/** Returns before it looks for an account, so that neither the response nor its timing reveals one. */
export async function requestPasswordReset(context: Context, fields: unknown, address: string) {
  const { email } = validate(forgotPasswordFields, fields);
  const retryAfterS = await context.accountMailer.count({
    "resets-by-client": address,
    "resets-by-recipient": email,
  });
  if (retryAfterS) {
    const detail = `Too many password resets were requested. Use the link in an earlier email, or try again in ${Math.ceil(retryAfterS / 60)} min.`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS });
  }
  setImmediate(() => {
    emailResetLinks(context, email).catch((err: unknown) =>
      context.log.warn({ err }, "a password reset link could not be created"),
    );
  });
}

/** Anyone can ask for a reset, so the account's password, sessions and other links stay as they are. */
async function emailResetLinks({ db, settings, accountMailer }: Context, email: string): Promise<void> {
  const links = await db.transaction(async (transaction) => {
    // The lock makes a concurrent switch to single sign-on revoke these links.
    const locked = await transaction.query<{ id: string }>(
      sql`SELECT id FROM users WHERE email = ${email} AND password_hash IS NOT NULL FOR SHARE`,
    );
    const users = await transaction.prisma.user.findMany({
      where: { id: { in: locked.map(({ id }) => id) } },
      include: { tenant: true },
      orderBy: { id: "asc" },
    });
    const lines = [];
    for (const user of users) {
      const madeBy = publicId("usr", user.id);
      const { url } = await addAccountLink(transaction, user, madeBy, publicBaseUrl(settings), TTL_HOURS);
      lines.push(`${user.tenant ? `Account at ${oneLine(user.tenant.name)}` : "Admin account"}:\n${url}`);
    }
    return lines;
  });
  if (links.length === 0) return;
  const { name } = settings.brand;
  await accountMailer.send(email, `Reset your ${name} password`, [
    `Someone asked to reset your ${name} password. To choose a new password, open your account's link within an hour.`,
    ...links,
    "If you did not ask for this, ignore this email. Your password has not changed.",
  ]);
}
