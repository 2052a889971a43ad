import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { service, type Caller, type Context } from "@/lib/features/common/service";
import { readSource } from "./store";

const setPaused =
  (paused: boolean) =>
  async ({ name }: { name: string }, { actor }: Caller, context: Context) => {
    await context.db.transaction(async (transaction) => {
      const { count } = await transaction.prisma.source.updateMany({
        where: { name, paused: !paused },
        data: { paused, revision: { increment: 1 }, updatedAt: new Date() },
      });
      if (count > 0)
        await audit(transaction, actor, {
          action: paused ? "source.paused" : "source.resumed",
          targetId: name,
          before: { paused: !paused },
          after: { paused },
        });
    });
    return readSource(context, name);
  };

export const pauseSource = service(operations.sources.pause, setPaused(true));
export const resumeSource = service(operations.sources.resume, setPaused(false));
