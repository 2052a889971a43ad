import { publicId } from "@/lib/contract/ids";
import type { Store } from "@/lib/platform/database/database";
import type { Prisma } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import { audit } from "@/lib/features/audit/write";
import type { Actor } from "@/lib/features/auth/actor";
import { queueEndpointEvent } from "@/lib/features/notices/endpoint-events";
import { auditedValues, plainValues, type AuditedEndpoint } from "./audited-values";

interface EndpointEntry {
  action: `${string}.${string}`;
  detail?: Prisma.InputJsonObject | undefined;
  /** Null for a new endpoint. */
  before: AuditedEndpoint | null;
  /** Null for a deleted endpoint. */
  after: AuditedEndpoint | null;
}

/** Writes the audit entry, and tells the notice tenant if anything changed. */
export async function auditEndpoint(
  runtime: Runtime,
  transaction: Store,
  actor: Actor,
  { before, after, ...entry }: EndpointEntry,
): Promise<void> {
  const endpoint = (after ?? before)!;
  // A deletion decrypts nothing, so that an endpoint whose secrets are damaged can still be deleted.
  const valuesOf = (each: AuditedEndpoint) =>
    after ? auditedValues(runtime, actor, each, { withDefaults: before !== null }) : plainValues(each);
  const changes = await audit(transaction, actor, {
    ...entry,
    tenantId: endpoint.tenantId,
    targetId: publicId("ep", endpoint.id),
    before: before && valuesOf(before),
    after: after && valuesOf(after),
  });
  const changed = Object.keys(changes);
  const type = !before ? "endpoint.created" : after ? "endpoint.updated" : "endpoint.deleted";
  if (changed.length > 0) await queueEndpointEvent(transaction, type, endpoint, changed);
}
