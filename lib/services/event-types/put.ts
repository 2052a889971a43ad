import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { checkSize } from "@/lib/engine/publish/draft";
import { audit } from "@/lib/services/audit/record";
import { changesBetween } from "@/lib/services/merge-patch";
import { service } from "@/lib/services/service";
import { lockEventType, presentEventType, rerouteAll } from "./record";

export const putEventType = service(operations.eventTypes.put, (input, { actor }, { db }) => {
  const { name } = input;
  const example = input.example && input.example.text !== "null" ? input.example.text : null;
  checkSize("example", Buffer.byteLength(example ?? ""), LIMITS.exampleBytes);

  return db.transaction(async (transaction) => {
    const before = await lockEventType(transaction, name);
    const wasInternal = before?.internal ?? false;
    // A script that only knows of descriptions must not expose a type by leaving `internal` out.
    const fields = { description: input.description ?? "", example, internal: input.internal ?? wasInternal };
    if (before && Object.keys(changesBetween(before, { ...before, ...fields })).length === 0) {
      return { ...presentEventType(before), createdNothing: true };
    }
    const saved = await transaction.prisma.eventType.upsert({
      where: { name },
      create: { name, ...fields },
      update: fields,
    });
    if (saved.internal !== wasInternal) await rerouteAll(transaction);
    await audit(transaction, actor, {
      action: before ? "event_type.updated" : "event_type.created",
      tenantId: null,
      targetId: name,
      detail: { description: saved.description, internal: saved.internal },
    });
    return { ...presentEventType(saved), createdNothing: before !== null };
  });
});
