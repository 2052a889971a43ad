import type { Command } from "commander";
import { addCommand, FieldOption, LIMIT } from "@/cli/common/options";
import { addSelection } from "@/cli/common/selection";
import { listAction, showAction } from "@/cli/remote/actions";

export function addReportCommands(program: Command): void {
  addCommand(
    program,
    "search <q>",
    "find an id, a name, a URL, a key or a tag in all tenants",
    "search example.com",
  ).action(
    listAction((api) => api.stats.search, {
      type: (match) => match.type,
      id: (match) => match.id,
      tenant: (match) => match.tenant,
      label: (match) => match.label,
    }),
  );

  const audit = addCommand(
    program,
    "audit",
    "list the newest entries of the audit log",
    "audit --tenant acme --since 7d",
    "audit --target ep_...",
  );
  addSelection(audit, "tenant", "since", "until")
    .option("--action <action>", "only this action, such as endpoint.updated")
    .addOption(new FieldOption("target_id", "--target <id>", "only changes to this resource"))
    .addOption(new FieldOption("actor_id", "--actor <id>", "only changes by this key or user"))
    .option(...LIMIT)
    .action(
      listAction((api) => api.auditLog.list, {
        created: (entry) => entry.created_at,
        tenant: (entry) => entry.tenant,
        actor: (entry) => entry.actor.name,
        action: (entry) => entry.action,
        target: (entry) => entry.target_id,
        changes: ({ changes, detail }) => (Object.keys(changes).length > 0 ? changes : detail),
      }),
    );

  const stats = addCommand(
    program,
    "stats",
    "show delivery statistics, by default for the last day",
    "stats --tenant acme --since 7d",
  );
  addSelection(stats, "tenant", "endpoint_id", "since", "until")
    .addOption(new FieldOption("event_type", "--type <type>", "only this event type"))
    .action(
      showAction(
        (api) => api.stats.get,
        ({ since, until, totals, errors }) => ({ since, until, ...totals, errors }),
      ),
    );

  const usage = addCommand(program, "usage", "list each tenant's usage in a month", "usage --month 2027-01");
  addSelection(usage, "tenant")
    .option("--month <month>", "a month in UTC, such as 2027-01 (default: the current month)")
    .action(
      listAction((api) => api.stats.usage, {
        tenant: ({ tenant, deleted }) => (deleted ? `${tenant} (deleted)` : tenant),
        month: (row) => row.month,
        events: (row) => row.events,
        deliveries: (row) => row.deliveries,
        attempts: (row) => row.attempts,
        "payload bytes": (row) => row.payload_bytes,
      }),
    );
}
