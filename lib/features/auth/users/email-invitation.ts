import type { UserLink } from "@/lib/contract/schemas/auth";
import { publicBaseUrl } from "@/lib/platform/config/base-url";
import type { User } from "@/lib/platform/database/generated/client";
import { formatUtc, oneLine } from "@/lib/platform/mail/text";
import type { Context } from "@/lib/features/common/service";

/** Call after the commit, so that a slow mail server holds no lock. Returns the link with the email's outcome. */
export async function emailInvitation(
  { settings, db, accountMailer }: Context,
  { email, role, tenantId }: User,
  link: UserLink,
): Promise<UserLink> {
  if (!settings.smtpUrl) return link;
  const limits = { "invitations-by-tenant": String(tenantId), "invitations-by-recipient": email };
  if (await accountMailer.count(limits)) return { ...link, email_status: "rate_limited" };

  const tenant = tenantId === null ? null : await db.prisma.tenant.findUnique({ where: { id: tenantId } });
  const team = `${tenant ? oneLine(tenant.name) : "the admins"} on ${settings.brand.name}`;
  // The link in the response may be built from the request's Host header, which the caller chooses.
  const { pathname, hash } = new URL(link.url);
  const isSent = await accountMailer.send(email, `Join ${team}`, [
    `You have been invited to join ${team}, with the ${role} role. To accept, open this link:`,
    publicBaseUrl(settings) + pathname + hash,
    `The link works once, and expires at ${formatUtc(link.expires_at)}. If you did not expect this invitation, ignore this email.`,
  ]);
  return { ...link, email_status: isSent ? "sent" : "failed" };
}
