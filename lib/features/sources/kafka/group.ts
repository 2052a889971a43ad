import { Consumer, type GroupPartitionsAssigner, type GroupPartitionsAssignments } from "@platformatic/kafka";
import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import { clientOptions } from "./client-options";
import type { Partition, Position } from "./cluster";
import { explain } from "./errors";

/** How long a killed worker's partitions wait. Brokers accept 6 seconds or more by default. */
const SESSION_TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 1000;
/** Shorter than the client's request timeout, since a request to join can wait this long. */
const REBALANCE_TIMEOUT_MS = 20_000;
const LEAVE_TIMEOUT_MS = 2000;

/** With a protocol of its own, a group that another application uses is an error, and not half of a topic lost. */
const PROTOCOL = { name: "hookhaul", version: 1 };

/** Round-robin. The client's own assigner assumes that all members read the same topics. */
const assignPartitions: GroupPartitionsAssigner = (_leader, members, _topics, metadata) => {
  const result = [...members.keys()]
    .sort()
    .map((memberId): GroupPartitionsAssignments => ({ memberId, assignments: new Map() }));
  let turn = 0;
  for (const [topic, { partitionsCount }] of metadata.topics) {
    const readers = result.filter(({ memberId }) => members.get(memberId)!.topics?.includes(topic));
    for (const { assignments } of readers) assignments.set(topic, { topic, partitions: [] });
    for (let partition = 0; partition < partitionsCount; partition++) {
      readers[turn++ % readers.length]!.assignments.get(topic)!.partitions.push(partition);
    }
  }
  return result;
};

/** A worker's membership in the consumer group. It has its own connections, so that no fetch delays a heartbeat. */
export class Group {
  private readonly client: Consumer;
  private joinedWith: string | undefined;
  private failure: unknown;

  constructor(private readonly settings: KafkaSettings) {
    this.client = new Consumer({
      ...clientOptions(settings),
      sessionTimeout: SESSION_TIMEOUT_MS,
      heartbeatInterval: HEARTBEAT_MS,
      rebalanceTimeout: REBALANCE_TIMEOUT_MS,
      leaveGroupTimeout: LEAVE_TIMEOUT_MS,
      protocols: [PROTOCOL],
      partitionAssigner: assignPartitions,
    });
    this.client.topics.trackAll(...settings.topics);
    this.client.on("error", (error) => (this.failure = error));
    this.client.on("consumer:heartbeat:stalled", ({ lastError }) => {
      this.failure = lastError ?? new Error("The group's coordinator does not answer.");
    });
  }

  /** Joins, or joins again if the topics have gained partitions, which Kafka does not assign by itself. */
  async join(partitions: Partition[]): Promise<void> {
    const names = partitions.map(({ topic, partition }) => `${topic}/${partition}`).join();
    if (names === this.joinedWith) return;
    try {
      // The typings choose the overload with a callback, but the call returns a promise.
      if (this.joinedWith) await (this.client.leaveGroup() as unknown as Promise<void>);
      this.client.clearMetadata();
      await this.client.joinGroup({});
      this.joinedWith = names;
    } catch (error) {
      throw explain(error, this.settings);
    }
  }

  /** This worker's share, and whether that still stands. `isCurrent` throws once the membership is lost. */
  assignment(partitions: Partition[]): { assigned: Partition[]; isCurrent(): boolean } {
    const { assignments } = this.client;
    return {
      assigned: partitions.filter(({ topic, partition }) =>
        assignments?.some((each) => each.topic === topic && each.partitions.includes(partition)),
      ),
      isCurrent: () => {
        if (this.failure) throw explain(this.failure, this.settings);
        return this.client.assignments === assignments;
      },
    };
  }

  /** For tools that watch a group's lag. A commit that fails, as during a rebalance, is made up by the next. */
  async commit(positions: Position[]): Promise<void> {
    if (positions.length === 0 || !this.client.isActive()) return;
    const offsets = positions.map(({ topic, partition, offset }) => ({
      topic,
      partition,
      offset,
      leaderEpoch: -1,
    }));
    await this.client.commit({ offsets }).catch(() => {});
  }

  async close(): Promise<void> {
    // The client stays open if the coordinator answers its request to leave with an error.
    await this.client.close().catch(() => this.client.connections.close());
  }
}
