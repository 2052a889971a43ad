import type { SqsSettings } from "@/lib/contract/schemas/sources/sqs";
import type { SourceKind } from "@/lib/features/sources/kind";
import { Queue } from "./queue";
import { readQueue } from "./read-queue";

export const kind: SourceKind<SqsSettings> = {
  readers: "all",
  async connect(settings, { log }) {
    const queue = new Queue(settings);
    try {
      const identity = await queue.describe();
      return {
        read: (publish, stopping) => readQueue({ queue, identity, log, publish, stopping }),
        lag: async () => ({ messages: (await queue.describe()).messages }),
        close: () => queue.close(),
      };
    } catch (error) {
      await queue.close();
      throw error;
    }
  },
};
