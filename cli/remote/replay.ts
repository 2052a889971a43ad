import { setTimeout as sleep } from "node:timers/promises";
import { pluralize, print, withProgress, type OutputOptions } from "@/cli/common/output";
import type { ReplaySource } from "@/lib/contract/schemas/task";
import { connect } from "./connect";

export interface BulkOptions extends OutputOptions {
  tenant?: string;
  endpoint?: string;
  type?: string;
  since: string;
  until?: string;
  include?: ReplaySource[];
  dryRun?: true;
}

const deliveries = (count: number) => pluralize(count, "delivery", "deliveries");

export async function replayOne(id: string, options: OutputOptions) {
  const delivery = await connect().deliveries.replay({ id });
  print(
    options,
    delivery,
    delivery.id === id ? `${id} is still pending, and will be attempted now.` : `Queued ${delivery.id}.`,
  );
}

export async function replayMany(options: BulkOptions) {
  const { tenant, endpoint: endpoint_id, type: event_type, since, until, include, dryRun: dry_run } = options;
  const api = connect();
  const started = await api.replays.create({
    tenant,
    endpoint_id,
    event_type,
    since,
    until,
    include,
    dry_run,
  });
  if (!("id" in started)) return print(options, started, `Would replay ${deliveries(started.total)}.`);

  console.error(`Started ${started.id}. The replay continues even if you stop waiting with Ctrl-C.`);
  const ended = await withProgress(started.total, "queued", async (bar) => {
    let replay = started;
    while (replay.status === "running") {
      await sleep(500);
      replay = await api.replays.get({ id: started.id });
      bar.setTotal(replay.total);
      bar.update(replay.queued);
    }
    return replay;
  });
  const wasCancelled = ended.status === "cancelled";
  print(
    options,
    ended,
    `Queued ${deliveries(ended.queued)}${wasCancelled ? " before the replay was cancelled" : ""}.`,
  );
  if (wasCancelled) process.exitCode = 1;
}
