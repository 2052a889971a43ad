import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { javaCommand } from "./java";
import { cleanEnvironment } from "./processes";

type Bytes = string | { hex: string } | null;

export interface KafkaRecord {
  key?: Bytes;
  value: Bytes;
  headers?: Record<string, Bytes>;
  partition?: number;
}

interface SendOptions {
  compression?: "gzip" | "snappy" | "lz4" | "zstd";
  /** How to end the transaction. The next send to the topic continues an `open` one. */
  transaction?: "commit" | "abort" | "open";
}

/** Produces and administers with Apache's Java client, which shares no code with the client that Hookhaul reads with. */
export function startKafkaClient(classPath: string, broker: string) {
  const [java, ...options] = javaCommand(classPath, 256);
  const child = spawn(java!, [...options, join(import.meta.dirname, "KafkaClient.java"), broker], {
    env: cleanEnvironment(),
  });
  const exited = once(child, "close");
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (errors += text));
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function call<Result = void>(action: string, fields: object): Promise<Result> {
    child.stdin.write(`${JSON.stringify({ action, ...fields })}\n`);
    const line = await answers.next();
    if (line.done) throw new Error(`The Kafka client ended: ${errors}`);
    const { result, error } = JSON.parse(line.value) as { result: Result; error?: string };
    if (error) throw new Error(`${action} failed: ${error}`);
    return result;
  }

  return {
    createTopic: (topic: string, partitions = 1) => call("createTopic", { topic, partitions }),
    deleteTopic: (topic: string) => call("deleteTopic", { topic }),
    addPartitions: (topic: string, partitions: number) => call("addPartitions", { topic, partitions }),
    /** Removes the start of partition 0, as retention would. */
    deleteRecords: (topic: string, before: number) => call("deleteRecords", { topic, before }),
    deleteGroup: (group: string) => call("deleteGroup", { group }),
    /** In partition 0. */
    setGroupOffset: (group: string, topic: string, offset: number) =>
      call("setGroupOffset", { group, topic, offset }),
    /** By `<topic>-<partition>`. */
    groupOffsets: (group: string) => call<Record<string, number>>("groupOffsets", { group }),
    partitionsByMember: (group: string) => call<number[]>("partitionsByMember", { group }),
    send: (topic: string, records: KafkaRecord[], options?: SendOptions) =>
      call("send", { topic, records, ...options }),
    async close() {
      child.kill();
      await exited;
    },
  };
}
