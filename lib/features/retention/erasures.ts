import { createdAt, hexOf, publicId, uuidOf } from "@/lib/contract/ids";
import type { Archive } from "@/lib/platform/archive/archive";
import type { Store } from "@/lib/platform/database/database";
import type { ArchiveErasure } from "@/lib/platform/database/generated/client";
import type { ArchivedEvent } from "./archive-lines";

const BATCH_SIZE = 5000;

/** A row of `archive_erasures`, in the archive's format. */
interface ErasureLine {
  id: string;
  event_id: string | null;
  tenant_id: number | null;
  created_at: string;
}

const lineOfErasure = ({ id, eventId, tenantId }: ArchiveErasure): ErasureLine => ({
  id: hexOf(id),
  event_id: eventId && publicId("evt", eventId),
  tenant_id: tenantId,
  created_at: createdAt(id),
});

/** Copies new erasures to the archive, so that they also apply when it is read without the database. */
export async function archiveErasures({ prisma }: Store, archive: Archive): Promise<void> {
  for (;;) {
    const rows = await prisma.archiveErasure.findMany({
      where: { archived: false },
      orderBy: { id: "asc" },
      take: BATCH_SIZE,
    });
    if (rows.length === 0) return;
    await archive.write("erasures", rows.map(lineOfErasure));
    await prisma.archiveErasure.updateMany({
      where: { id: { in: rows.map(({ id }) => id) } },
      data: { archived: true },
    });
  }
}

/** Erasures to apply to events that are read from the archive. */
export class Erasures {
  private readonly byEvent = new Map<string, ErasureLine[]>();
  private readonly tenantDeletedAt = new Map<number, string>();

  static async inArchive(archive: Archive): Promise<Erasures> {
    const erasures = new Erasures();
    for await (const lines of archive.read<ErasureLine>("erasures", 0, Infinity)) erasures.add(lines);
    return erasures;
  }

  /** Loads all erasures, or only those that may apply to `events`. */
  static async inDatabase({ prisma }: Store, events?: ArchivedEvent[]): Promise<Erasures> {
    const where = events && {
      OR: [
        { eventId: { in: events.map(({ id }) => uuidOf(id)) } },
        { eventId: null, tenantId: { in: [...new Set(events.map((event) => event.tenant_id))] } },
      ],
    };
    const rows = await prisma.archiveErasure.findMany({ where: where ?? {} });
    const erasures = new Erasures();
    erasures.add(rows.map(lineOfErasure));
    return erasures;
  }

  /** Skips the events of deleted tenants, and removes erased payloads from the rest. */
  apply(events: ArchivedEvent[]): ArchivedEvent[] {
    return events
      .filter((event) => !this.isOfDeletedTenant(event))
      .map((event) => (this.isErased(event) ? withoutPayload(event) : event));
  }

  private add(lines: ErasureLine[]): void {
    for (const line of lines) {
      const { event_id, tenant_id, created_at } = line;
      if (event_id) this.byEvent.set(event_id, [...(this.byEvent.get(event_id) ?? []), line]);
      else this.tenantDeletedAt.set(tenant_id!, created_at);
    }
  }

  /** A database that was restored from a backup may give a deleted tenant's internal id to a later tenant. */
  private isOfDeletedTenant({ tenant_id, created_at }: ArchivedEvent): boolean {
    return created_at <= (this.tenantDeletedAt.get(tenant_id) ?? "");
  }

  /** A tenant can erase only the events that it can see. */
  private isErased(event: ArchivedEvent): boolean {
    return (this.byEvent.get(event.id) ?? []).some(
      ({ tenant_id }) => tenant_id === null || (tenant_id === event.tenant_id && !event.internal),
    );
  }
}

/** Removes the same fields as erasing a payload in the database does. */
function withoutPayload(event: ArchivedEvent): ArchivedEvent {
  const deliveries = event.deliveries.map((delivery) => ({
    ...delivery,
    attempts: delivery.attempts.map((attempt) => ({
      ...attempt,
      request_body: null,
      response_body: null,
      response_headers: null,
      error: attempt.error_type === "transformation_error" ? "The transformation failed." : attempt.error,
    })),
  }));
  return { ...event, data: null, metadata: null, deliveries };
}
