import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { presentCanary } from "./present";

export const getCanary = service(operations.canary.get, async (_input, _caller, { db }) => {
  const canary = await db.prisma.canary.findFirst();
  return { data: canary && (await presentCanary(db, canary)) };
});
