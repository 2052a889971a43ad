import { Queue, Worker } from "bullmq";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Log } from "@/lib/platform/telemetry/log";
import { connectRedis, isPermissionDenied, type RedisConnectionOptions, type RedisClient } from "./redis";

/** Every job is a hint that Postgres holds work, so any of them may be lost. */
export interface QueueJobs {
  deliver: { lanes: string[] };
  retry: { lanes: string[] };
  dispatch: { task: string };
  upkeep: Record<string, never>;
}

/** Lease ids, by lane. */
export type LeaseIdsByLane = Partial<Record<string, string>>;

/** Tells a holder that these lanes have new events, and nothing else: their retries need no look. */
export interface PublishedMessage {
  published: string[];
}

interface WakeUp {
  lane: string;
  holder: string | undefined;
}

const QUEUE_NAMES: (keyof QueueJobs)[] = ["deliver", "retry", "dispatch", "upkeep"];
const COMMAND_TIMEOUT_MS = 1000;
/** With no worker running, hints would pile up. A worker that starts finds the work without them. */
const MOST_WAITING_JOBS = 1000;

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
    gatherMs: (wakeUps) => (wakeUps.length >= 16 ? 20 : 0),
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
      if (reachable) log.warn({ err }, "Redis is unreachable, so deliveries leave up to a second later");
      reachable = false;
    });
    this.redis.on("ready", () => {
      if (!reachable) log.info("Redis is back");
      reachable = true;
    });
  }

  /**
   * A publish gives the lanes' `holders`, who are told directly: a job costs four commands, and any worker may get it
   * and have to pass it on.
   */
  wakeLanes(lanes: Iterable<string>, holders: LeaseIdsByLane = {}): void {
    for (const lane of lanes) this.hint(this.wakeUps.submit({ lane, holder: holders[lane] }));
  }

  /** Takes the place of the lane's earlier delayed job. */
  wakeLaneAfter(lane: string, delayMs: number): void {
    const delay = Math.ceil(delayMs);
    const deduplication = { id: lane, ttl: delay, extend: true, replace: true };
    this.hint(this.queue("retry")?.add("wake", { lanes: [lane] }, { delay, deduplication }));
  }

  wakeTask(task: string): void {
    this.hint(this.queue("dispatch")?.add("wake", { task }));
  }

  /** Schedules are gone after a flush, so call this again from time to time. */
  scheduleUpkeep(everyMs: number): void {
    this.hint(this.queue("upkeep")?.upsertJobScheduler("upkeep", { every: everyMs }));
  }

  /** How many jobs each queue holds. Null if Redis does not answer. */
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
    this.hint(this.say(recipient, message));
  }

  /** Hears what is told to `recipient`, until the function that it returns is called. */
  subscribe<Message>(recipient: string, hear: (message: Message) => void): () => void {
    const subscriber = this.connect({ autoResubscribe: false });
    subscriber.on("ready", () => this.hint(subscriber.subscribe(`${this.prefix}:to:${recipient}`)));
    subscriber.on("message", (_channel, message) => hear(JSON.parse(message) as Message));
    return () => subscriber.disconnect();
  }

  /** Does not wait, since Redis may be frozen. */
  stopConsuming(): void {
    for (const worker of this.workers.splice(0)) this.hint(worker.close(true));
  }

  async close(): Promise<void> {
    this.stopConsuming();
    await this.wakeUps.idle();
    for (const connection of this.connections) connection.disconnect();
  }

  private async sendWakeUps(wakeUps: WakeUp[]): Promise<void> {
    const byHolder = new Map<string | undefined, Set<string>>();
    for (const { lane, holder } of wakeUps)
      byHolder.set(holder, (byHolder.get(holder) ?? new Set<string>()).add(lane));
    await Promise.all(
      [...byHolder].map(([holder, lanes]) =>
        holder
          ? this.say(holder, { published: [...lanes] } satisfies PublishedMessage)
          : this.addWakeJob([...lanes]),
      ),
    );
  }

  private say(recipient: string, message: unknown): Promise<unknown> {
    return this.redis.publish(`${this.prefix}:to:${recipient}`, JSON.stringify(message));
  }

  private async addWakeJob(lanes: string[]): Promise<void> {
    const queue = this.queue("deliver");
    await queue?.add("wake", { lanes });
    if (++this.wakeUpsSent % 100 > 0 || !queue) return;
    if ((await queue.getWaitingCount()) > MOST_WAITING_JOBS) await queue.drain();
  }

  /** Nothing while Redis is down, where BullMQ would wait for ever. */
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

  private hint(sent: Promise<unknown> | undefined): void {
    sent?.catch((err: Error) => this.logFailure(err, "hint not sent"));
  }

  /** An outage is logged where it is noticed. A missing permission would otherwise never show. */
  private logFailure(err: Error, message: string): void {
    if (this.hasWarnedOfPermission || !isPermissionDenied(err)) return this.log.debug({ err }, message);
    this.hasWarnedOfPermission = true;
    this.log.warn(
      { err },
      "The Redis user lacks a permission, so deliveries leave up to a second later. Run `hookhaul doctor` to see which.",
    );
  }
}
