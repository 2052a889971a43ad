import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import type { SourceKind } from "@/lib/features/sources/kind";

/** What the Kafka client needs. */
const OLDEST_NODE = "22.22";

export const kind: SourceKind<KafkaSettings> = {
  readers: "all",
  async connect(settings, context) {
    const { node } = process.versions;
    if (node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) {
      throw new Error(
        `A Kafka source needs Node.js ${OLDEST_NODE} or later, and this process runs ${node}. ` +
          "Run the web process and the workers on a newer Node.js.",
      );
    }
    return (await import("./connect")).connect(settings, context);
  },
};
