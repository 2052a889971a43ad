import { sql, type Store } from "@/lib/infra/database/database";
import type { Endpoint } from "@/lib/infra/database/generated/client";

/** Pulls, acknowledgements, expiries and edits of one endpoint take turns. That stands in for a lane's single holder. */
export async function lockEndpoint(transaction: Store, id: string): Promise<Endpoint | null> {
  await transaction.query(sql`SELECT 1 FROM endpoints WHERE id = ${id}::uuid FOR NO KEY UPDATE`);
  return transaction.prisma.endpoint.findUnique({ where: { id } });
}
