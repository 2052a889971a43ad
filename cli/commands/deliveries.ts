import { Option, type Command } from "commander";
import {
  addCommand,
  addCommandGroup,
  commaSeparated,
  FieldOption,
  lazyActions,
  LIMIT,
} from "@/cli/common/options";
import { addSelection, ALL_TENANTS, PENDING_SELECTION, SELECTION } from "@/cli/common/selection";
import { listAction, removeAction, showAction } from "@/cli/remote/actions";

const run = lazyActions(() => import("@/cli/remote/recovery"));

const dryRun = () => new FieldOption("dry_run", "--dry-run", "count the deliveries, and change nothing");

export function addDeliveryCommands(program: Command): void {
  const deliveries = addCommand(
    program,
    "deliveries",
    "list the newest deliveries, or follow them",
    "deliveries --tenant acme --follow",
    "deliveries --status dead_lettered --since 2h",
  );
  addSelection(deliveries, ...SELECTION)
    .addOption(new FieldOption("event_id", "--event <id>", "only this event"))
    .addOption(
      new Option("--status <status>", "only this status").choices([
        "pending",
        "delivered",
        "dead_lettered",
        "cancelled",
      ]),
    )
    .option("-f, --follow", "keep printing new and updated deliveries")
    .option(...LIMIT)
    .action(lazyActions(() => import("@/cli/remote/deliveries"))("showDeliveries"));

  const count = addCommand(
    program,
    "count",
    "count deliveries by status and tenant",
    "count --type 'invoice.*' --since 2h",
  );
  addSelection(count, ...SELECTION).action(lazyActions(() => import("@/cli/remote/selections"))("count"));

  const received = addCommand(
    program,
    "received",
    "print the deliveries that a receiver accepted, as CSV",
    "received --type 'invoice.*' --since 2h > received.csv",
  );
  addSelection(received, ...PENDING_SELECTION).action(
    lazyActions(() => import("@/cli/remote/selections"))("received"),
  );

  addHoldCommands(program);

  const cancel = addCommand(
    program,
    "cancel [delivery...]",
    "cancel pending deliveries by their ids, or all that match",
    "cancel dlv_...",
    "cancel --tenant acme --type 'invoice.*' --dry-run",
    "cancel --hold hld_...",
  );
  addSelection(cancel, ...PENDING_SELECTION)
    .addOption(new Option("--hold <id>", "use this hold's selection").conflicts(PENDING_SELECTION))
    .option(...ALL_TENANTS)
    .addOption(dryRun())
    .action(run("cancel"));

  const replay = addCommand(
    program,
    "replay [delivery...]",
    "send deliveries again by their ids, or all dead letters that match",
    "replay dlv_...",
    "replay --tenant acme --since 2h --dry-run",
    "replay --all-tenants --since 2h --include cancelled",
  );
  addSelection(replay, ...SELECTION)
    .option(
      "--include <list>",
      "any of dead_lettered (the default), cancelled, delivered and backfill",
      commaSeparated,
    )
    .option(...ALL_TENANTS)
    .addOption(dryRun())
    .action(run("replay"));

  const dismiss = addCommand(
    program,
    "dismiss [delivery...]",
    "remove dead letters from their queue by their ids, or all that match",
    "dismiss dlv_...",
    "dismiss --tenant acme --cause http_410 --dry-run",
  );
  addSelection(dismiss, ...SELECTION)
    .option(...ALL_TENANTS)
    .addOption(dryRun())
    .action(run("dismiss"));
}

function addHoldCommands(program: Command): void {
  const add = addCommandGroup(program, "holds", "stop matching deliveries, and release them");
  const create = add(
    "create",
    "hold pending and future deliveries that match, and print the hold's id",
    `create --all-tenants --type 'invoice.*' --since 20m --reason "Wrong amounts"`,
    'create --all-tenants --reason "Pause all sending"',
  );
  addSelection(create, ...PENDING_SELECTION)
    .option(...ALL_TENANTS)
    .requiredOption("--reason <text>", "why the deliveries are held")
    .action(run("hold"));
  add("list", "list the holds that are in place", "list").action(
    listAction((api) => api.holds.list, {
      created: (hold) => hold.created_at,
      id: (hold) => hold.id,
      held: (hold) => hold.held,
      selection: (hold) => hold.selection,
      reason: (hold) => hold.reason,
    }),
  );
  add("get <id>", "show a hold", "get hld_...").action(showAction((api) => api.holds.get));
  add("release <id>", "release a hold, so that its deliveries are sent", "release hld_...").action(
    removeAction((api) => api.holds.release, "Released"),
  );
}
