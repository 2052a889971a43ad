import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { keyOf, type Partition, type Position } from "./cluster";

/**
 * How far a group has published each partition. Kafka's own offsets cannot serve: they expire, they are kept by the
 * topic's name, and they would be ahead of a database that was restored from a backup.
 */
export class OffsetStore {
  constructor(
    private readonly db: Sql,
    private readonly clusterId: string,
    private readonly groupId: string,
  ) {}

  /** Sets where to begin in the topics whose names this group has never read. */
  async addNewTopics(positions: Position[]): Promise<void> {
    await this.db.query(sql`
      ${this.insert(positions)}
      WHERE topic NOT IN (SELECT topic FROM kafka_offsets WHERE ${this.isGroup()})
      ORDER BY topic_id, partition
      ON CONFLICT DO NOTHING`);
  }

  /** A partition without an offset was added or created again after the group began, so all of it is new. */
  async load(partitions: Partition[]): Promise<Position[]> {
    const rows = await this.db.query<{ topicId: string; partition: number; offset: string }>(sql`
      SELECT topic_id AS "topicId", partition, next_offset::text AS offset FROM kafka_offsets WHERE ${this.isGroup()}`);
    const offsets = new Map(rows.map((row) => [keyOf(row), BigInt(row.offset)]));
    return partitions.map((each) => ({ ...each, offset: offsets.get(keyOf(each)) ?? 0n }));
  }

  /** Moves only forward, since a partition's previous reader may finish its last batch late. */
  advance(positions: Position[]): Promise<void> {
    return this.upsert(positions, sql`greatest(kafka_offsets.next_offset, excluded.next_offset)`);
  }

  reset(positions: Position[]): Promise<void> {
    return this.upsert(positions, sql`excluded.next_offset`);
  }

  private async upsert(positions: Position[], nextOffset: Statement): Promise<void> {
    await this.db.query(sql`
      ${this.insert(positions)}
      ORDER BY topic_id, partition
      ON CONFLICT (cluster_id, group_id, topic_id, partition) DO UPDATE SET next_offset = ${nextOffset}`);
  }

  private insert(positions: Position[]): Statement {
    return sql`
      INSERT INTO kafka_offsets (cluster_id, group_id, topic_id, partition, topic, next_offset)
      SELECT ${this.clusterId}::text, ${this.groupId}::text, * FROM unnest(
        ${positions.map((each) => each.topicId)}::text[], ${positions.map((each) => each.partition)}::int[],
        ${positions.map((each) => each.topic)}::text[], ${positions.map((each) => String(each.offset))}::bigint[]
      ) AS given (topic_id, partition, topic, next_offset)`;
  }

  private isGroup(): Statement {
    return sql`cluster_id = ${this.clusterId} AND group_id = ${this.groupId}`;
  }
}
