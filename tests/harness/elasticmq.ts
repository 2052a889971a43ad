import { rm } from "node:fs/promises";
import { join } from "node:path";
import { findFreePort, LOOPBACK } from "@/cli/launcher/servers/ports";
import { startServerProcess } from "@/cli/launcher/servers/server-process";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { classPathOf, javaCommand } from "./java";

export const installElasticMq = () => classPathOf("org.elasticmq:elasticmq-server_2.13:1.6.11");

/** A temporary server with the API of SQS, on loopback. It checks no signature. */
export async function startElasticMq() {
  const classPath = await installElasticMq();
  const folder = await createTemporaryFolder("test");
  const port = await findFreePort();
  const url = `http://${LOOPBACK}:${port}`;
  const properties = {
    "rest-sqs.bind-hostname": LOOPBACK,
    "rest-sqs.bind-port": port,
    "rest-stats.enabled": false,
    "node-address.host": LOOPBACK,
    "node-address.port": port,
  };

  /** Calls an action of the SQS API. */
  async function call<Output>(action: string, input: object): Promise<Output> {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/x-amz-json-1.0", "x-amz-target": `AmazonSQS.${action}` },
      body: JSON.stringify(input),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${action} failed: ${text}`);
    return JSON.parse(text || "{}") as Output;
  }

  const server = await startServerProcess({
    name: "ElasticMQ",
    command: [
      ...javaCommand(classPath, 256),
      ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
      "org.elasticmq.server.Main",
    ],
    url,
    stopSignal: "TERM",
    logFile: join(folder, "elasticmq.log"),
    probe: () => call("ListQueues", {}),
  });

  return {
    url,
    call,
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
