import type { Store } from "@/lib/platform/database/database";

const isFuture = (time: Date | null, now: number): time is Date => time !== null && time.getTime() > now;

/** `ips` is everything that a firewall should allow today, including addresses about to be added or removed. */
export async function readWebhookIps({ prisma }: Store, now: number) {
  const rows = await prisma.webhookIp.findMany({
    where: { OR: [{ usedUntil: null }, { usedUntil: { gt: new Date(now) } }] },
    orderBy: { address: "asc" },
  });
  const change = (ip: string, change: "add" | "remove", time: Date | null) =>
    isFuture(time, now) ? [{ ip, change, effective_at: time.toISOString() }] : [];
  return {
    ips: rows.map(({ address }) => address),
    changes: rows.flatMap(({ address, usedFrom, usedUntil }) => [
      ...change(address, "add", usedFrom),
      ...change(address, "remove", usedUntil),
    ]),
  };
}
