import { setTimeout as sleep } from "node:timers/promises";
import { cellOf, print, printList, type Columns, type OutputOptions } from "@/cli/common/output";
import { stopSignal } from "@/cli/common/signals";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { ApiError, type Client } from "@/sdk";
import { connect, type RequestFor } from "./connect";

type Filter = RequestFor<Client["deliveries"]["list"]>;

type Options = OutputOptions & Filter & { limit: number; follow?: true };

const POLL_MS = 1000;
/** A delivery is timestamped before it commits, so it can appear after newer deliveries were listed. */
const OVERLAP_MS = 5000;
const RECHECKS_PER_POLL = 20;

const COLUMNS: Columns<DeliveryResponse> = {
  created: ({ created_at }) => created_at.replace(/\.\d+/, ""),
  id: (delivery) => delivery.id,
  tenant: (delivery) => delivery.tenant,
  type: (delivery) => delivery.event_type,
  status: (delivery) => delivery.status,
  attempts: (delivery) => delivery.attempt_count,
  reason: (delivery) => delivery.waiting_for ?? delivery.cause ?? delivery.failure_reason,
};

export async function showDeliveries(options: Options): Promise<void> {
  const { json: _json, follow, status, limit, ...filter } = options;
  const api = connect();
  if (!follow) return printList(options, await newest(api, { ...filter, status }, limit), COLUMNS);

  const signal = stopSignal();
  try {
    // Filtered here rather than by the API, because a delivery can reach the status later.
    for await (const delivery of changesOf(api, filter, limit, signal)) {
      if (status && delivery.status !== status) continue;
      const cells = Object.values(COLUMNS).map((valueOf) => cellOf(valueOf(delivery)));
      print(options, delivery, cells.join("  "));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function newest(api: Client, filter: Filter, max: number, signal?: AbortSignal) {
  const found: DeliveryResponse[] = [];
  for await (const delivery of api.deliveries.list({ ...filter, limit: Math.min(max, 250) }, { signal })) {
    if (found.push(delivery) === max) break;
  }
  return found;
}

/** Yields the newest `backlog` deliveries, then every new delivery and every new status or attempt. */
async function* changesOf(api: Client, filter: Filter, backlog: number, signal: AbortSignal) {
  const watched = new Map<string, DeliveryResponse>();
  let listedAt = performance.now();
  let listed = await newest(api, filter, backlog, signal);
  const firstId = listed.length === backlog ? listed.at(-1)!.id : "";
  console.error("Following deliveries. Ctrl-C stops.");
  // Estimated from the deliveries' timestamps, since this machine's clock may differ from the server's.
  let serverAheadMs = -Infinity;
  for (let since = -Infinity; ;) {
    if (listed[0])
      serverAheadMs = Math.max(serverAheadMs, Date.parse(listed[0].created_at) - performance.now());
    const older = [...watched.values()].filter(({ created_at }) => Date.parse(created_at) < since);
    for (const delivery of [...(await recheck(api, older, watched, signal)), ...listed.reverse()]) {
      if (delivery.id < firstId) continue;
      const before = watched.get(delivery.id);
      watched.set(delivery.id, delivery);
      if (before?.status !== delivery.status || before.attempt_count !== delivery.attempt_count)
        yield delivery;
    }
    since = Math.max(serverAheadMs + listedAt - OVERLAP_MS, filter.since ? Date.parse(filter.since) : 0);
    await sleep(POLL_MS, undefined, { signal });
    listedAt = performance.now();
    listed = await newest(api, { ...filter, since: new Date(since).toISOString() }, Infinity, signal);
  }
}

/** Stops watching finished deliveries, and re-reads a few pending deliveries, round-robin. */
async function recheck(
  api: Client,
  older: DeliveryResponse[],
  watched: Map<string, DeliveryResponse>,
  signal: AbortSignal,
) {
  const fresh: DeliveryResponse[] = [];
  for (const delivery of older) {
    const { id, status } = delivery;
    if (status === "pending" && fresh.length === RECHECKS_PER_POLL) continue;
    watched.delete(id);
    if (status !== "pending") continue;
    try {
      const { attempts, deliver_at, ...now } = await api.deliveries.get({ id }, { signal });
      fresh.push(now);
      watched.set(id, delivery);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "not_found")) throw error;
    }
  }
  return fresh;
}
