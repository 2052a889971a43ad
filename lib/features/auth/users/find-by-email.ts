import type { Store } from "@/lib/platform/database/database";

/** Without a tenant, searches the admin users. */
export const findUserByEmail = ({ prisma }: Store, email: string, tenant?: string) =>
  prisma.user.findFirst({
    where: { email: email.toLowerCase(), tenant: tenant ? { externalId: tenant } : null },
  });
