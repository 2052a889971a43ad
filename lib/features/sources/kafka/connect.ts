import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import { checkHost } from "@/lib/features/sources/address-guard";
import type { SourceConnection, SourceContext } from "@/lib/features/sources/kind";
import { Cluster } from "./cluster";
import { guardConnections } from "./guard-connections";
import { OffsetStore } from "./offset-store";
import { Reader } from "./reader";

guardConnections(checkHost);

export async function connect(
  settings: KafkaSettings,
  { db, log }: SourceContext,
): Promise<SourceConnection> {
  const cluster = new Cluster(settings);
  try {
    const { clusterId, partitions, problems } = await cluster.connect();
    const offsets = new OffsetStore(db, clusterId, settings.group_id);
    // Done when the source is saved, so that `latest` misses nothing that is produced before a worker starts to read.
    const [startOf, committedOf] = await Promise.all([
      cluster.offsets(settings.start),
      cluster.committedOffsets(partitions),
    ]);
    await offsets.addNewTopics(
      partitions.map((each) => ({ ...each, offset: committedOf(each) ?? startOf(each) })),
    );

    return {
      problem: [...problems.values()][0],
      read: (publish, stopping) =>
        new Reader({
          settings: { ...settings, topics: cluster.topics },
          cluster,
          offsets,
          log,
          publish,
          stopping,
        }).run(),
      async lag() {
        if ((await cluster.problemsWith([...problems.keys()])).size < problems.size)
          throw new Error("A topic is available again. The worker is reconnecting to read it.");
        const positions = await offsets.load(await cluster.partitions());
        const [firstOf, endOf] = await Promise.all([cluster.offsets("earliest"), cluster.offsets("latest")]);
        const waiting = positions.map((each) =>
          Math.max(0, Number(endOf(each)) - Math.max(Number(each.offset), Number(firstOf(each)))),
        );
        return { messages: waiting.reduce((sum, count) => sum + count, 0) };
      },
      close: () => cluster.close(),
    };
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
