import { z } from "zod";
import { presentHealth } from "@/lib/api/mcp/present";
import { mapPage, paging, pick, tool } from "@/lib/api/mcp/tool";
import { untrusted } from "@/lib/api/mcp/untrusted";
import { operations } from "@/lib/contract/operations";
import * as services from "@/lib/features/services";

const MAX_HOLDS = 20;

const getStatistics = tool({
  name: "get_statistics",
  description:
    "How is delivery going? Returns a period's deliveries by status, success rate, latency and most common errors. The period defaults to the last day.",
  input: operations.stats.get.query,
  async run(query, read) {
    const { since, until, totals, errors } = await read(services.getStats, query);
    return { since, until, ...totals, errors: errors.slice(0, 10) };
  },
});

const listChanges = tool({
  name: "list_changes",
  description:
    "Who changed what, and when? Lists the audit log, newest first, with old and new values. Give an endpoint's id as `target_id` to see what changed before it began to fail.",
  input: operations.auditLog.list.query.extend(paging),
  run: async (query, read) =>
    mapPage(await read(services.listAuditLog, query), (entry) => ({
      ...pick(entry, "created_at", "tenant", "action", "target_id"),
      actor: { ...pick(entry.actor, "type", "id"), name: untrusted(entry.actor.name) },
      changes: Object.keys(entry.changes).length > 0 ? untrusted(JSON.stringify(entry.changes), 500) : null,
    })),
});

const search = tool({
  name: "search",
  description:
    "Whose is this? Searches all tenants for any id, for part of a tenant's name or of an endpoint's URL, or for a whole idempotency key, ordering key or tag.",
  permission: "monitor",
  input: operations.stats.search.query,
  run: async (query, read) =>
    mapPage(await read(services.search, query), (match) => ({
      ...pick(match, "type", "id", "tenant", "endpoint_id", "created_at"),
      label: untrusted(match.label),
    })),
});

const listTenants = tool({
  name: "list_tenants",
  description: "Which customers are affected? Lists tenants by health, worst first.",
  permission: "monitor",
  input: operations.stats.tenants.query.extend(paging),
  async run(query, read) {
    const page = await read(services.listTenantHealth, query);
    const rows = mapPage(page, (row) => ({
      ...pick(row, "tenant", "status", "failing_endpoints", "disabled_endpoints"),
      name: untrusted(row.name),
      ...presentHealth(row),
    }));
    return { states: page.states, ...rows };
  },
});

const getSystemHealth = tool({
  name: "get_system_health",
  description:
    "Is the problem on the sender's side? Returns the workers, the backlog, the last hour's figures and the holds that stop deliveries.",
  permission: "monitor",
  input: z.strictObject({}),
  async run(_input, read) {
    const [system, { data: holds }] = await Promise.all([
      read(services.getSystemHealth, {}),
      read(services.listHolds, {}),
    ]);
    return {
      ...pick(system, "workers", "redis_reachable", "backlog", "due", "oldest_due_at", "running_tasks"),
      last_hour: system.last_hour,
      hold_count: holds.length,
      holds: holds.slice(0, MAX_HOLDS).map((hold) => ({
        ...pick(hold, "id", "selection", "held", "created_at"),
        reason: untrusted(hold.reason),
      })),
    };
  },
});

export const overviewTools = [getStatistics, listChanges, search, listTenants, getSystemHealth];
