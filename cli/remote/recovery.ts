import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { pluralize, print, withProgress, type OutputOptions } from "@/cli/common/output";
import { selectionOf } from "@/cli/common/selection";
import type { Selection } from "@/lib/contract/schemas/selection";
import type { ReplaySource } from "@/lib/contract/schemas/task";
import type { Client } from "@/sdk";
import { connect } from "./connect";

interface Options extends OutputOptions, Selection {
  allTenants?: true;
  dry_run?: true;
}

interface Task {
  id: string;
  status: string;
  total: number;
}

const POLL_MS = 500;

const deliveries = (count: number) => pluralize(count, "delivery", "deliveries");

export async function hold(options: Options & { reason: string }, command: Command) {
  const api = connect();
  await checkTenantScope(api, options, command);
  const created = await api.holds.create({ selection: selectionOf(options), reason: options.reason });
  print(options, created, created.id);
  console.error(`The hold is in place, and matches ${deliveries(created.held)} so far.`);
}

export async function cancel(ids: string[], options: Options & { hold?: string }, command: Command) {
  checkIdsOrSelection(ids, options, command);
  const api = connect();
  for (const id of ids) print(options, await api.deliveries.cancel({ id }), `Cancelled ${id}.`);
  if (ids.length > 0) return;

  const held = options.hold === undefined ? undefined : await api.holds.get({ id: options.hold });
  if (!held) await checkTenantScope(api, options, command);
  const selection = held?.selection ?? selectionOf(options);
  const started = await api.cancellations.create({ selection, dry_run: options.dry_run });
  if (!("id" in started)) return print(options, started, `Would cancel ${deliveries(started.total)}.`);
  const ended = await waitFor(started, "cancelled", api.cancellations.get);
  print(options, ended, `Cancelled ${deliveries(ended.cancelled)}.`);
}

export async function replay(
  ids: string[],
  options: Options & { include?: ReplaySource[] },
  command: Command,
) {
  checkIdsOrSelection(ids, options, command);
  const api = connect();
  for (const id of ids) {
    const delivery = await api.deliveries.replay({ id });
    const isSame = delivery.id === id;
    print(
      options,
      delivery,
      isSame ? `${id} is still pending, and will be attempted now.` : `Queued ${delivery.id}.`,
    );
  }
  if (ids.length > 0) return;

  await checkTenantScope(api, options, command);
  const { include, dry_run } = options;
  const started = await api.replays.create({ ...selectionOf(options), include, dry_run });
  if (!("id" in started)) return print(options, started, `Would replay ${deliveries(started.total)}.`);
  const ended = await waitFor(started, "queued", api.replays.get);
  const wasCancelled = ended.status === "cancelled";
  print(
    options,
    ended,
    `Queued ${deliveries(ended.queued)}${wasCancelled ? " before the replay was cancelled" : ""}.`,
  );
  if (wasCancelled) process.exitCode = 1;
}

export async function dismiss(ids: string[], options: Options, command: Command) {
  checkIdsOrSelection(ids, options, command);
  const api = connect();
  for (const id of ids) print(options, await api.deliveries.dismiss({ id }), `Dismissed ${id}.`);
  if (ids.length > 0) return;

  await checkTenantScope(api, options, command);
  const { dry_run } = options;
  const result = { total: 0, complete: false };
  do {
    const { total, complete } = await api.deadLetters.dismiss({ selection: selectionOf(options), dry_run });
    Object.assign(result, { total: result.total + total, complete });
  } while (!result.complete && !dry_run);
  const count = `${result.complete ? "" : "over "}${pluralize(result.total, "dead letter")}`;
  print(options, result, `${dry_run ? "Would dismiss" : "Dismissed"} ${count}.`);
}

function checkIdsOrSelection(ids: string[], options: Options & { hold?: string }, command: Command): void {
  const isValid =
    ids.length > 0
      ? Object.keys(options).every((name) => name === "json")
      : options.hold !== undefined || Object.keys(selectionOf(options)).length > 0;
  if (!isValid)
    command.error("error: give either delivery ids alone, or options such as --tenant, --type and --since");
}

/** A forgotten --tenant must not turn a change for one tenant into a change for all. */
async function checkTenantScope(api: Client, options: Options, command: Command): Promise<void> {
  const isScoped = options.tenant !== undefined || options.endpoint_id !== undefined;
  if (isScoped && options.allTenants)
    command.error("error: --all-tenants cannot be used with --tenant or --endpoint");
  if (isScoped || options.allTenants || options.dry_run || (await api.me.get()).tenant) return;
  command.error("error: add --tenant, or --all-tenants to apply this to every tenant");
}

async function waitFor<Unit extends string, Each extends Task & Record<Unit, number>>(
  started: Each,
  unit: Unit,
  get: (request: { id: string }) => Promise<Each>,
): Promise<Each> {
  console.error(`Started ${started.id}, which continues even if you stop waiting with Ctrl-C.`);
  return withProgress(started.total, unit, async (bar) => {
    let task = started;
    while (task.status === "running") {
      await sleep(POLL_MS);
      task = await get({ id: started.id });
      bar.setTotal(task.total);
      bar.update(task[unit]);
    }
    return task;
  });
}
