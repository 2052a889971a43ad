import { Consumer, FetchIsolationLevels, ListOffsetTimestamps, type RecordsBatch } from "@platformatic/kafka";
import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import { clientOptions } from "./client-options";
import { explain, unknownTopic } from "./errors";

export interface Partition {
  topic: string;
  /** Differs when a topic is deleted and created again. */
  topicId: string;
  partition: number;
  /** The id of the broker that serves it. */
  leader: number;
}

/** A partition, with the offset to read next. */
export interface Position extends Partition {
  offset: bigint;
}

export const keyOf = ({ topicId, partition }: Pick<Partition, "topicId" | "partition">) =>
  `${topicId}/${partition}`;

/** A worker holds at most one response from each broker. A larger record batch still arrives whole. */
const MAX_FETCH_BYTES = 1024 * 1024;
/** A broker answers a connection's requests in order, so the others wait this long behind an idle fetch. */
const MAX_WAIT_MS = 500;
const UNKNOWN_EPOCH = -1;
const NO_TOPIC_ID = "00000000-0000-0000-0000-000000000000";

/** The requests that need no membership in the group. */
export class Cluster {
  private readonly client: Consumer;
  /** Those that could be read when the client connected. */
  topics: string[] = [];

  constructor(private readonly settings: KafkaSettings) {
    this.client = new Consumer({
      ...clientOptions(settings),
      isolationLevel: FetchIsolationLevels.READ_COMMITTED,
    });
  }

  /** Leaves out the topics that cannot be read, unless that is all of them. */
  async connect(): Promise<{ clusterId: string; partitions: Partition[]; problems: Map<string, string> }> {
    const topics = [...new Set(this.settings.topics)];
    const problems = await this.problemsWith(topics);
    this.topics = topics.filter((topic) => !problems.has(topic));
    if (this.topics.length === 0) throw new Error(problems.get(topics[0]!));
    this.client.topics.trackAll(...this.topics);

    const { id } = await this.explained(this.client.metadata({ topics: this.topics }));
    const partitions = await this.partitions();
    await this.explained(this.client.connectToBrokers([...new Set(partitions.map(({ leader }) => leader))]));
    return { clusterId: id ?? "", partitions, problems };
  }

  /**
   * Why each of the topics cannot be read, if so. The client fails a request as a whole, so each topic has its own.
   * Each address is tried once, so that a wrong setting is reported quickly.
   */
  async problemsWith(topics: string[]): Promise<Map<string, string>> {
    const problems = await Promise.all(
      topics.map((topic) =>
        this.client.metadata({ topics: [topic], retries: 0, forceUpdate: true }).then(
          (metadata) => {
            const found = metadata.topics.get(topic);
            if (!found) return unknownTopic(topic);
            // Topics without ids would share their offsets.
            if (found.id === NO_TOPIC_ID)
              return `The topic "${topic}" has no id. Upgrade to Kafka 2.8 or later.`;
            if (found.partitions.every(({ leader }) => leader >= 0)) return undefined;
            return `A partition of the topic "${topic}" has no leader. Check that its brokers are running.`;
          },
          (error: unknown) => explain(error, this.settings).message,
        ),
      ),
    );
    return new Map(problems.flatMap((problem, index) => (problem ? [[topics[index]!, problem]] : [])));
  }

  /** Cached for a few seconds, unless `forceUpdate` is set. */
  async partitions({ forceUpdate = false } = {}): Promise<Partition[]> {
    const metadata = await this.explained(this.client.metadata({ topics: this.topics, forceUpdate }));
    return this.topics.flatMap((topic) => {
      const found = metadata.topics.get(topic);
      if (!found) throw new Error(unknownTopic(topic));
      return found.partitions.map(({ leader }, partition) => ({
        topic,
        topicId: found.id,
        partition,
        leader,
      }));
    });
  }

  /** `latest` stops before the first open transaction. */
  async offsets(end: "earliest" | "latest"): Promise<(partition: Partition) => bigint> {
    const timestamp = end === "earliest" ? ListOffsetTimestamps.EARLIEST : ListOffsetTimestamps.LATEST;
    const offsets = await this.explained(this.client.listOffsets({ topics: this.topics, timestamp }));
    return ({ topic, partition }) => offsets.get(topic)?.[partition] ?? 0n;
  }

  /** The group's offsets in Kafka. */
  async committedOffsets(partitions: Partition[]): Promise<(partition: Partition) => bigint | undefined> {
    const topics = this.topics.map((topic) => ({
      topic,
      partitions: partitions.filter((each) => each.topic === topic).map((each) => each.partition),
    }));
    const offsets = await this.explained(this.client.listCommittedOffsets({ topics }));
    return ({ topic, partition }) => {
      const offset = offsets.get(topic)?.[partition] ?? -1n;
      return offset < 0n ? undefined : offset;
    };
  }

  /** The next batches of partitions that have one leader, by `keyOf`. A batch of an aborted transaction has no records. */
  async fetch(positions: Position[]): Promise<Map<string, RecordsBatch[]>> {
    const topics = positions.map(({ topicId, partition, offset }) => ({
      topicId,
      partitions: [
        {
          partition,
          fetchOffset: offset,
          partitionMaxBytes: MAX_FETCH_BYTES,
          currentLeaderEpoch: UNKNOWN_EPOCH,
          lastFetchedEpoch: UNKNOWN_EPOCH,
        },
      ],
    }));
    const node = positions[0]!.leader;
    const { responses } = await this.explained(
      this.client.fetch({ node, topics, maxBytes: MAX_FETCH_BYTES, maxWaitTime: MAX_WAIT_MS }),
    );
    return new Map(
      responses.flatMap(({ topicId, partitions }) =>
        partitions.map((each) => [keyOf({ topicId, partition: each.partitionIndex }), each.records ?? []]),
      ),
    );
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private explained<Result>(request: Promise<Result>): Promise<Result> {
    return request.catch((error: unknown) => {
      throw explain(error, this.settings);
    });
  }
}
