import { setMaxListeners } from "node:events";
import { createClient, type Client } from "@/sdk";
import { clock } from "./clock";
import { customersOf, type Customers, type Group, type Tenant } from "./customers";
import { deploy, type Blueprint, type Deployment, type Keep } from "./deployment";
import { Load } from "./load/load";
import type { Sent } from "./load/traffic";
import { percentile } from "./percentile";
import type { Profiler } from "./profile/profiler";
import { checkArrivals } from "./receiver/check";
import type { Arrivals } from "./receiver/receiver";
import { watchUsage, type Usage } from "./usage";

export type Play = (load: Load, seconds: number) => Promise<unknown>;

/** A running Hookhaul, for a phase to set up further. */
export interface Stage {
  api: Client;
  /** The receiver's. */
  origin: string;
  customers: Customers;
  keep: Keep;
  signal: AbortSignal;
}

/** What goes on beside the measured load, and not in the warm-up. */
export interface Disturbance {
  cause(seconds: number): Promise<unknown>;
  /** Rejects unless it really happened. */
  confirm(): Promise<void>;
}

/** One contender under one load. */
export interface Phase extends Pick<Blueprint, "contender" | "https" | "seed"> {
  groups: Group[];
  /** Builds the requests, before any clock runs. */
  prepare(tenants: Tenant[]): { play: Play; warmUp?: Play };
  arrange?(stage: Stage): Promise<Disturbance>;
  /** Whose latency counts. Everybody's by default. */
  timed?: Group;
}

/** From the start of a publish to the arrival of the whole request. */
export interface Latency {
  p50Ms: number;
  p99Ms: number;
}

export interface Measurement extends Latency {
  deliveries: number;
  /** From the first publish to the last recorded outcome. */
  seconds: number;
  perSecond: number;
  /** Of the groups that have a name. */
  groups: Record<string, Latency>;
  signaturesVerified: number;
  /** How much the database grew, without the payloads. */
  bytesPerDelivery: number | undefined;
  usage: Usage;
}

export interface PhaseOptions {
  seconds: number;
  signal: AbortSignal;
  say(step: string): void;
  profiler?: Profiler | undefined;
}

const WARM_UP_SHARE = 0.4;
const LATEST_ARRIVALS = 200;

/** Deploys, warms up, measures and checks. It leaves nothing running, however it ends. */
export async function runPhase(phase: Phase, { seconds, say, profiler, ...options }: PhaseOptions) {
  const over = new AbortController();
  const signal = AbortSignal.any([options.signal, over.signal]);
  setMaxListeners(0, signal);
  const parts: Parameters<Keep>[0][] = [];
  const keep: Keep = (part) => (parts.unshift(part), part);
  const customers = customersOf(phase.groups);
  const { play, warmUp = play } = phase.prepare(customers.tenants);
  let deployment: Deployment | undefined;
  try {
    signal.throwIfAborted();
    say(phase.seed ? "starting and seeding" : "starting");
    deployment = await deploy({ ...phase, customers, profiler }, keep, signal);
    const { receiver, store, origin, pids } = deployment;
    const api = store && createClient({ url: store.hookhaul.url, key: store.hookhaul.adminKey, retries: 0 });
    const disturbance = api && (await phase.arrange?.({ api, origin, customers, keep, signal }));

    say("warming up");
    const warm = await drive(deployment, warmUp, seconds * WARM_UP_SHARE, signal);
    checkArrivals(customers.endpoints, warm.sent, await receiver.ask("take"));

    say("measuring");
    if (store) await profiler?.start(store.hookhaul);
    const sizeBefore = (await store?.records.size()) ?? 0;
    const usageSince = watchUsage(pids);
    const [{ sent, deliveries, sinceMs, tookMs }] = await Promise.all([
      drive(deployment, play, seconds, signal),
      disturbance?.cause(seconds),
    ]);
    const usage = usageSince();
    await disturbance?.confirm();
    if (store && profiler) console.log(await profiler.stop(store.hookhaul, signal));

    const arrivals = await receiver.ask("take");
    checkArrivals(customers.endpoints, sent, arrivals);
    if (phase.contender === "plain" && (await store?.records.hasUsedLanes())) {
      throw new Error("Plain has paid for pending_deliveries: update bench/senders/plain/web.ts.");
    }
    const grown =
      store && (await store.records.size()) - sizeBefore - (await store.records.payloadBytes(sinceMs));
    const named = phase.groups.filter(({ name }) => name);
    return {
      deliveries,
      seconds: tookMs / 1000,
      perSecond: (deliveries / tookMs) * 1000,
      ...latencyOf(sent, arrivals, phase.timed),
      groups: Object.fromEntries(named.map((group) => [group.name!, latencyOf(sent, arrivals, group)])),
      signaturesVerified: arrivals.samples.length,
      bytesPerDelivery: grown && grown / deliveries,
      usage,
    } satisfies Measurement;
  } finally {
    over.abort();
    const complaints = deployment?.store?.hookhaul.logs();
    if (complaints) console.error(complaints);
    for (const part of parts) await part.stop();
  }
}

async function drive(
  { sender, receiver, store }: Deployment,
  play: Play,
  seconds: number,
  signal: AbortSignal,
) {
  const sinceMs = Date.now();
  const load = new Load(sender, receiver, signal);
  await play(load, seconds);
  let endedAt = clock();
  await load.untilArrived(load.owed);
  if (store) {
    const latest = await receiver.ask("latest", LATEST_ARRIVALS);
    endedAt = await store.records.lastOutcomeAt(latest, sinceMs, load.owed);
  }
  return { sent: load.sent, deliveries: load.owed, sinceMs, tookMs: endedAt - load.startedAt };
}

function latencyOf(sent: Sent[], { ids, times }: Arrivals, timed: Group | undefined): Latency {
  const counted = sent.filter(({ event }) => !timed || event.tenant.group === timed);
  const publishedAt = new Map(counted.map(({ id, at }) => [id, at]));
  const latencies = ids.flatMap((id, n) => (publishedAt.has(id) ? times[n]! - publishedAt.get(id)! : []));
  return { p50Ms: percentile(latencies, 50), p99Ms: percentile(latencies, 99) };
}
