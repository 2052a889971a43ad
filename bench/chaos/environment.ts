import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessAborted } from "@/bench/command";
import { DEFAULT_DELIVERY_CONFIG } from "@/lib/contract/schemas/endpoint-config";
import { createClient, type Client } from "@/sdk";
import { startHookhaul, startServers, type Hookhaul, type Servers } from "@/tests/harness";
import { tenantsOf, type EndpointPlan } from "./customers";
import { FaultInjector } from "./fault-injector";
import { now, requestsIn, type Logs, type EndpointGuarantees } from "./logs";
import { Publisher } from "./publisher";
import { Puller } from "./puller";
import { Random } from "./random";
import { Receivers } from "./receivers";

interface Settings {
  seed: number;
  events: number;
  faults: number;
  leaseMs: number;
  recordingMs: number;
  /** A sabotaged worker to run in place of the built one. */
  workerBundle: string | undefined;
}

interface Endpoint extends EndpointGuarantees {
  id: string;
  origin: string;
  paused: boolean | undefined;
}

/** Longer than any pause of a correct worker: a takeover, a circuit breaker's cooldown, or a second retry. */
const TIMEOUT_MS = 90_000;
const PROGRESS_EVERY_MS = 10_000;

async function inChunksOfTen<Item>(items: Item[], act: (item: Item) => Promise<unknown>): Promise<void> {
  for (let n = 0; n < items.length; n += 10) await Promise.all(items.slice(n, n + 10).map(act));
}

/** A temporary Hookhaul, with the publisher, receivers and fault injector that a scenario uses. */
export class ChaosEnvironment {
  readonly startedAt = now();
  readonly endpoints: Endpoint[] = [];
  readonly receivers: Receivers[] = [];
  private readonly pullers: Puller[] = [];
  readonly publisher: Publisher;
  readonly injector: FaultInjector;
  private nextIndex = 0;

  constructor(
    readonly settings: Settings,
    readonly servers: Servers,
    readonly hookhaul: Hookhaul,
    private readonly signal: AbortSignal,
  ) {
    this.publisher = new Publisher(() => this.api, this.wait);
    this.injector = new FaultInjector(hookhaul, servers, signal, this.wait, (text) => this.logProgress(text));
  }

  /** Round-robin over the running web processes, as behind a load balancer. */
  get api(): Client {
    const { webs, url, adminKey } = this.hookhaul;
    return createClient({ url: webs[this.nextIndex++ % webs.length]?.url ?? url, key: adminKey, retries: 0 });
  }

  get requestsReceived(): number {
    return this.receivers.reduce((sum, { arrivals }) => sum + requestsIn(arrivals).length, 0);
  }

  logProgress(text: string): void {
    console.error(`${((now() - this.startedAt) / 1000).toFixed(1).padStart(7)} s  ${text}`);
  }

  readonly wait = (ms: number): Promise<void> => sleep(Math.max(ms, 0), undefined, { signal: this.signal });

  /** Creates the tenants and endpoints, with one process for their receivers. */
  async addCustomers(plans: EndpointPlan[]): Promise<Receivers> {
    const receivers = new Receivers();
    this.receivers.push(receivers);
    const listeners = plans.map((plan) => ({ ...plan, key: randomBytes(32).toString("base64") }));
    const origins = await receivers.listen(listeners, this.settings.seed);
    const withRetries = this.publisher.withRetries.bind(this.publisher);
    await inChunksOfTen(tenantsOf(plans), (id) =>
      withRetries((client) => client.tenants.put({ id, name: id })),
    );
    await inChunksOfTen(
      [...listeners.entries()],
      async ([n, { name, tenant, key, config = {}, paused, pulls }]) => {
        const origin = origins[n]!;
        const address = pulls ? ({ kind: "pull" } as const) : { url: origin };
        const fields = { tenant, ...address, secret: `whsec_${key}`, event_types: ["*"], config, paused };
        const { id } = await withRetries((client) =>
          client.endpoints.create(fields, { idempotencyKey: name }),
        );
        const { ordering, max_concurrency, batch } = { ...DEFAULT_DELIVERY_CONFIG, ...config };
        const concurrency = ordering === "strict" ? 1 : max_concurrency;
        this.endpoints.push({
          id,
          origin,
          paused,
          name,
          tenant,
          concurrency,
          rate: config.rate_limit,
          batch,
        });
        if (!pulls) return;
        this.pullers.push(new Puller({ id, name, key }, withRetries, new Random(this.settings.seed, name)));
      },
    );
    return receivers;
  }

  /** Waits until Hookhaul has nothing pending for these tenants, or for any, or has stopped making progress. */
  async settle(tenants: (string | undefined)[] = [undefined]): Promise<void> {
    const accepted = () =>
      [...this.receivers, ...this.pullers].flatMap(({ arrivals }) =>
        arrivals.filter((line) => line.accepted),
      );
    let best = 0;
    let deadline = now() + TIMEOUT_MS;
    for (const tenant of tenants) {
      const pending = (client: Client) => client.deliveries.list({ tenant, status: "pending", limit: 1 });
      while ((await this.publisher.withRetries(pending)).data.length > 0) {
        if (now() > deadline) {
          const delivered = new Set(accepted().map(({ endpoint, id }) => endpoint + id)).size;
          if (delivered === best)
            return this.logProgress("deliveries are pending, but none arrives any more");
          best = delivered;
          deadline = now() + TIMEOUT_MS;
        }
        await this.wait(250);
      }
    }
  }

  async logs(): Promise<Logs> {
    const arrivals = (
      await Promise.all([...this.receivers, ...this.pullers].map((each) => each.finish()))
    ).flat();
    return { endpoints: this.endpoints, published: this.publisher.log, arrivals, faults: this.injector.log };
  }
}

/** Runs `play` on temporary servers, and leaves nothing running, even after a failure. */
export async function withEnvironment<Result>(
  settings: Settings,
  workers: number,
  interrupted: AbortSignal,
  play: (environment: ChaosEnvironment) => Promise<Result>,
): Promise<Result> {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const servers = await startServers({ fsync: true });
  let environment: ChaosEnvironment | undefined;
  let progress: NodeJS.Timeout | undefined;
  try {
    const { workerBundle, leaseMs } = settings;
    const env = { HOOKHAUL_LEASE_MS: String(leaseMs) };
    const hookhaul = await startHookhaul({ servers, webs: 2, workers, workerBundle, env });
    const current = (environment = new ChaosEnvironment(settings, servers, hookhaul, over.signal));
    progress = setInterval(() => {
      current.logProgress(
        `${current.publisher.log.length} accepted, ${current.requestsReceived} requests received`,
      );
    }, PROGRESS_EVERY_MS);
    interrupted.throwIfAborted();
    return await unlessAborted(play(current), interrupted);
  } finally {
    clearInterval(progress);
    over.abort();
    await environment?.injector.stopped();
    await environment?.hookhaul.stop();
    await Promise.all([
      servers.stop(),
      ...(environment?.receivers ?? []).map((receivers) => receivers.stop()),
    ]);
  }
}
