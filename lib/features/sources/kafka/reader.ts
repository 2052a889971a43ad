import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import type { Publish } from "@/lib/features/sources/kind";
import { WakeSignal } from "@/lib/platform/async/wake-signal";
import type { Log } from "@/lib/platform/telemetry/log";
import { keyOf, type Cluster, type Partition, type Position } from "./cluster";
import { isOutOfRange } from "./errors";
import { Group } from "./group";
import { stepsOf, type Step } from "./messages";
import type { OffsetStore } from "./offset-store";

interface ReaderOptions {
  settings: KafkaSettings;
  cluster: Cluster;
  offsets: OffsetStore;
  log: Log;
  publish: Publish;
  stopping: AbortSignal;
}

/** A compressed response can hold far more records than should be published between two saved offsets. */
const MAX_STEPS = 1000;
const WATCH_INTERVAL_MS = 1000;
const LAST_COMMIT_TIMEOUT_MS = 1000;

/**
 * Fetches, publishes and saves offsets, and fetches again only after that, so memory stays flat when Postgres is slow.
 * After a rebalance two workers may briefly publish the same records. Both go in order, and the later is a duplicate.
 */
export class Reader {
  private readonly group: Group;
  private readonly wake = new WakeSignal();
  private positions: Position[] = [];

  constructor(private readonly options: ReaderOptions) {
    this.group = new Group(options.settings);
  }

  async run(): Promise<void> {
    const { cluster, stopping } = this.options;
    const stopped = new Promise((resolve) => stopping.addEventListener("abort", resolve, { once: true }));
    void stopped.then(() => this.wake.notify());
    try {
      while (!stopping.aborted) {
        const partitions = await cluster.partitions();
        await Promise.race([this.group.join(partitions), stopped]);
        await this.readAssignment(partitions);
      }
      await Promise.race([
        this.group.commit(this.positions),
        sleep(LAST_COMMIT_TIMEOUT_MS, null, { ref: false }),
      ]);
    } finally {
      await this.group.close();
    }
  }

  /** Reads from each leader until the group rebalances, or the partitions or their leaders change. */
  private async readAssignment(partitions: Partition[]): Promise<void> {
    const { offsets, stopping } = this.options;
    const assignment = this.group.assignment(partitions);
    this.positions = await offsets.load(assignment.assigned);
    let ended = false;
    const goesOn = () => !ended && !stopping.aborted && assignment.isCurrent();

    const leaders = [...new Set(this.positions.map(({ leader }) => leader))];
    const loops = leaders
      .map((leader) => this.positions.filter((each) => each.leader === leader))
      .map(async (positions) => {
        while (goesOn()) {
          const steps = await this.fetch(positions, partitions);
          if (!steps) return;
          for (let start = 0; start < steps.length && goesOn(); start += MAX_STEPS) {
            await this.publish(steps.slice(start, start + MAX_STEPS));
          }
        }
      });
    const results = await Promise.allSettled(
      [...loops, this.watch(partitions, goesOn)].map((loop) =>
        loop.finally(() => {
          ended = true;
          this.wake.notify();
        }),
      ),
    );
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  private async watch(partitions: Partition[], goesOn: () => boolean): Promise<void> {
    let committing: Promise<void> | undefined;
    while (goesOn() && isDeepStrictEqual(await this.options.cluster.partitions(), partitions)) {
      committing ??= this.group.commit(this.positions).then(() => (committing = undefined));
      await this.wake.sleep(WATCH_INTERVAL_MS);
    }
  }

  /** Returns nothing if the positions must be loaded again. */
  private async fetch(positions: Position[], partitions: Partition[]): Promise<Step[] | undefined> {
    const { cluster, settings } = this.options;
    // A broker fills its response in the order of the request, so the partitions take turns to be first.
    positions.push(positions.shift()!);
    try {
      const batches = await cluster.fetch(positions);
      return positions.flatMap((each) => [...stepsOf(each, batches.get(keyOf(each)) ?? [], settings)]);
    } catch (error) {
      if (!isDeepStrictEqual(await cluster.partitions({ forceUpdate: true }), partitions)) return undefined;
      if (isOutOfRange(error) && (await this.moveIntoRange(positions))) return undefined;
      throw error;
    }
  }

  private async publish(steps: Step[]): Promise<void> {
    const messages = steps.flatMap(({ message }) => message ?? []);
    if (messages.length > 0) await this.options.publish(messages);
    const reached = new Map(steps.map(({ position, nextOffset }) => [position, nextOffset]));
    await this.options.offsets.advance([...reached].map(([position, offset]) => ({ ...position, offset })));
    for (const [position, offset] of reached) position.offset = offset;
  }

  /** Retention has removed the next record, or the partition has lost its end. Returns whether an offset moved. */
  private async moveIntoRange(positions: Position[]): Promise<boolean> {
    const { cluster, offsets, log } = this.options;
    const [firstOf, endOf] = await Promise.all([cluster.offsets("earliest"), cluster.offsets("latest")]);
    const moved = positions.flatMap((position) => {
      const { topic, partition, offset: from } = position;
      const offset =
        from < firstOf(position) ? firstOf(position) : from > endOf(position) ? endOf(position) : from;
      if (offset === from) return [];
      log.warn(
        { topic, partition, from: Number(from), to: Number(offset) },
        "Kafka no longer has the next record, so reading continues at the nearest offset",
      );
      return { ...position, offset };
    });
    await offsets.reset(moved);
    return moved.length > 0;
  }
}
