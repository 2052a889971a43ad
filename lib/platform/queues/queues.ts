import { Queue, Worker } from "bullmq";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Log } from "@/lib/platform/telemetry/log";
import { connectRedis, isPermissionDenied, type RedisConnectionOptions, type RedisClient } from "./redis";

/** A job only signals that Postgres holds work, so any job may be lost. */
export interface QueueJobs {
  deliver: { lanes: string[] };
  retry: { lanes: string[] };
  dispatch: { task: string };
  upkeep: Record<string, never>;
}

/** Lease ids, by lane. */
export type LeaseIdsByLane = Partial<Record<string, string>>;

/** Tells the worker that owns these lanes that they have new events only, so their retries need not be polled. */
export interface PublishedMessage {
  published: string[];
}

interface WakeUp {
  lane: string;
  leaseId: string | undefined;
}

const QUEUE_NAMES: (keyof QueueJobs)[] = ["deliver", "retry", "dispatch", "upkeep"];
const COMMAND_TIMEOUT_MS = 1000;
/** With no worker running, wake-ups would pile up. A worker that starts finds the work without them. */
const MAX_WAITING_JOBS = 1000;

export class Queues {
  /** Fails at once while Redis is down, and soon while it is frozen. */
  readonly redis: RedisClient;
  readonly prefix: string;
  private readonly connections: RedisClient[] = [];
  private readonly workers: Worker[] = [];
  private readonly queues = new Map<keyof QueueJobs, Queue>();
  private wakeUpsSent = 0;
  private hasWarnedOfPermission = false;

  private readonly wakeUps = new Coalescer<WakeUp>({
    run: (wakeUps) => this.sendWakeUps(wakeUps),
    maxWeight: 5000,
    lingerMs: (wakeUps) => (wakeUps.length >= 16 ? 20 : 0),
  });

  constructor(
    private readonly url: string,
    namespace: string,
    private readonly log: Log,
  ) {
    this.prefix = `{hookhaul-${namespace}}`;
    this.redis = this.connect({
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      commandTimeout: COMMAND_TIMEOUT_MS,
    });
    let reachable = true;
    this.redis.on("error", (err) => {
      if (reachable)
        log.warn({ err }, "Redis is unreachable, so deliveries may be delayed by up to a second");
      reachable = false;
    });
    this.redis.on("ready", () => {
      if (!reachable) log.info("Redis is back");
      reachable = true;
    });
  }

  /**
   * Lanes in `leaseIds` are woken by a direct message to their worker: a job costs four commands, and may reach
   * another worker, which has to forward it.
   */
  wakeLanes(lanes: Iterable<string>, leaseIds: LeaseIdsByLane = {}): void {
    for (const lane of lanes) this.fireAndForget(this.wakeUps.submit({ lane, leaseId: leaseIds[lane] }));
  }

  /** Replaces the lane's earlier delayed job. */
  wakeLaneAfter(lane: string, delayMs: number): void {
    const delay = Math.ceil(delayMs);
    const deduplication = { id: lane, ttl: delay, extend: true, replace: true };
    this.fireAndForget(this.queue("retry")?.add("wake", { lanes: [lane] }, { delay, deduplication }));
  }

  wakeTask(task: string): void {
    this.fireAndForget(this.queue("dispatch")?.add("wake", { task }));
  }

  /** Schedules are gone after a flush, so call this again from time to time. */
  scheduleUpkeep(everyMs: number): void {
    this.fireAndForget(this.queue("upkeep")?.upsertJobScheduler("upkeep", { every: everyMs }));
  }

  /** How many jobs each queue holds. Null if Redis does not respond. */
  async sizes() {
    if (this.redis.status !== "ready") return null;
    const sizes = QUEUE_NAMES.map(async (name) => {
      const { waiting = 0, delayed = 0, active = 0 } = await this.queue(name)!.getJobCounts();
      return { name, waiting, delayed, active };
    });
    return Promise.all(sizes).catch(() => null);
  }

  consume<Name extends keyof QueueJobs>(
    name: Name,
    handle: (data: QueueJobs[Name]) => void | Promise<void>,
  ): void {
    const worker = new Worker<QueueJobs[Name]>(name, async (job) => handle(job.data), {
      connection: this.connect({ maxRetriesPerRequest: null }),
      prefix: this.prefix,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      skipVersionCheck: true,
      runRetryDelay: 1000,
    });
    worker.on("error", (err) => this.logFailure(err, "queue error"));
    worker.on("failed", (_job, err) => this.log.error({ err }, `${name} job failed`));
    this.workers.push(worker);
  }

  /** Unlike a job, a message goes to one worker in particular. */
  sendMessage(recipient: string, message: unknown): void {
    this.fireAndForget(this.publish(recipient, message));
  }

  /** Receives the messages sent to `recipient`, until the function that it returns is called. */
  subscribe<Message>(recipient: string, onMessage: (message: Message) => void): () => void {
    const subscriber = this.connect({ autoResubscribe: false });
    subscriber.on("ready", () => this.fireAndForget(subscriber.subscribe(`${this.prefix}:to:${recipient}`)));
    subscriber.on("message", (_channel, message) => onMessage(JSON.parse(message) as Message));
    return () => subscriber.disconnect();
  }

  /** Does not wait, since Redis may be frozen. */
  stopConsuming(): void {
    for (const worker of this.workers.splice(0)) this.fireAndForget(worker.close(true));
  }

  async close(): Promise<void> {
    this.stopConsuming();
    await this.wakeUps.idle();
    for (const connection of this.connections) connection.disconnect();
  }

  private async sendWakeUps(wakeUps: WakeUp[]): Promise<void> {
    const byLeaseId = new Map<string | undefined, Set<string>>();
    for (const { lane, leaseId } of wakeUps)
      byLeaseId.set(leaseId, (byLeaseId.get(leaseId) ?? new Set<string>()).add(lane));
    await Promise.all(
      [...byLeaseId].map(([leaseId, lanes]) =>
        leaseId
          ? this.publish(leaseId, { published: [...lanes] } satisfies PublishedMessage)
          : this.addWakeJob([...lanes]),
      ),
    );
  }

  private publish(recipient: string, message: unknown): Promise<unknown> {
    return this.redis.publish(`${this.prefix}:to:${recipient}`, JSON.stringify(message));
  }

  private async addWakeJob(lanes: string[]): Promise<void> {
    const queue = this.queue("deliver");
    await queue?.add("wake", { lanes });
    if (++this.wakeUpsSent % 100 > 0 || !queue) return;
    if ((await queue.getWaitingCount()) > MAX_WAITING_JOBS) await queue.drain();
  }

  /** Undefined while Redis is down, when BullMQ would wait forever. */
  private queue(name: keyof QueueJobs): Queue | undefined {
    if (this.redis.status !== "ready") return undefined;
    let queue = this.queues.get(name);
    if (!queue) {
      queue = new Queue(name, {
        connection: this.redis,
        prefix: this.prefix,
        skipVersionCheck: true,
        streams: { events: { maxLen: 100 } },
      });
      this.queues.set(
        name,
        queue.on("error", (err) => this.logFailure(err, "queue error")),
      );
    }
    return queue;
  }

  private connect(options: RedisConnectionOptions): RedisClient {
    const connection = connectRedis(this.url, options);
    this.connections.push(connection.on("error", () => {}));
    return connection;
  }

  private fireAndForget(sent: Promise<unknown> | undefined): void {
    sent?.catch((err: Error) => this.logFailure(err, "Redis command failed"));
  }

  /** An outage is logged where it is noticed. A missing permission would otherwise never show. */
  private logFailure(err: Error, message: string): void {
    if (this.hasWarnedOfPermission || !isPermissionDenied(err)) return this.log.debug({ err }, message);
    this.hasWarnedOfPermission = true;
    this.log.warn(
      { err },
      "The Redis user lacks a permission, so deliveries may be delayed by up to a second. Run `hookhaul doctor` to see which.",
    );
  }
}
