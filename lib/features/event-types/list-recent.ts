import { createdAt, publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { recentEvents } from "@/lib/features/events/recent";
import { service } from "@/lib/features/common/service";

export const listRecentEventTypes = service(
  operations.eventTypes.recent,
  async ({ id }, { actor }, { db }) => {
    const tenant = await resolveTenant(db, actor, id);
    const rows = await db.query<{ id: string; type: string }>(sql`
    SELECT DISTINCT ON (type COLLATE "C") type, id FROM (${recentEvents(tenant.id)}) e
    ORDER BY type COLLATE "C", id DESC`);
    return {
      data: rows.map(({ id, type }) => ({
        name: type,
        last_event_id: publicId("evt", id),
        last_published_at: createdAt(id),
      })),
    };
  },
);
