import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { AS_SERVER, makeServerFolder, writeServerFile } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { findFreePort, LOOPBACK } from "@/cli/launcher/servers/ports";
import { startServerProcess } from "@/cli/launcher/servers/server-process";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { issue } from "@/tests/http-client/certificates";
import { classPathOf, javaCommand } from "./java";
import { startKafkaClient } from "./kafka-client";
import { foldersWith } from "./toolchains";

export const installKafka = () => classPathOf("org.apache.kafka:kafka_2.13:4.4.0");

/** A Node.js that can run the Kafka client, for the `node` option of `startHookhaul`. */
export const nodeForKafka = () =>
  findOrInstall(
    {
      title: "Node.js 24",
      executables: ["node"],
      accepts: (_path, { major }) => major >= 24,
      packages: { conda: "nodejs=24", apt: "nodejs", brew: "node" },
    },
    () => [dirname(process.execPath), ...foldersWith("nodejs")()],
  );

/** `MUTUAL` requires a client certificate. `PROXIED` advertises `proxyPort`, where nothing listens unless a test does. */
const LISTENERS = {
  PLAINTEXT: "PLAINTEXT",
  PROXIED: "PLAINTEXT",
  MUTUAL: "SSL",
  SASL_SSL: "SASL_SSL",
  CONTROLLER: "PLAINTEXT",
};
type Listener = keyof typeof LISTENERS;

const SCRAM_MECHANISMS = ["SCRAM-SHA-256", "SCRAM-SHA-512"];

export type Kafka = Awaited<ReturnType<typeof startKafka>>;

/** A temporary Apache Kafka broker on loopback, with a client for it. */
export async function startKafka() {
  const classPath = await installKafka();
  const root = await createTemporaryFolder("test");
  const folder = join(root, "kafka");
  makeServerFolder(folder);
  const write = (name: string, content: string) => {
    writeServerFile(join(folder, name), content);
    return join(folder, name);
  };

  const names = Object.keys(LISTENERS) as Listener[];
  const ports = new Set<number>();
  while (ports.size <= names.length) ports.add(await findFreePort());
  const portOf = (name: Listener) => [...ports][names.indexOf(name)]!;
  const proxyPort = [...ports].at(-1)!;
  const addressOf = (name: Listener) => `${LOOPBACK}:${portOf(name)}`;

  const ca = await issue();
  const identity = await issue({ issuer: ca, names: [LOOPBACK] });
  const user = { username: "hookhaul", password: randomBytes(12).toString("hex") };
  const jaas = (mechanism: string) => `listener.name.sasl_ssl.${mechanism.toLowerCase()}.sasl.jaas.config`;
  const properties = {
    "node.id": 1,
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "controller.quorum.voters": `1@${addressOf("CONTROLLER")}`,
    listeners: names.map((name) => `${name}://${addressOf(name)}`),
    "advertised.listeners": names.map(
      (name) => `${name}://${LOOPBACK}:${name === "PROXIED" ? proxyPort : portOf(name)}`,
    ),
    "listener.security.protocol.map": names.map((name) => `${name}:${LISTENERS[name]}`),
    "log.dirs": join(folder, "data"),
    "log.cleaner.dedupe.buffer.size": 2 ** 21,
    "message.max.bytes": 2 ** 23,
    "auto.create.topics.enable": false,
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": write("identity.pem", `${identity.key}${identity.cert}`),
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": write("ca.pem", ca.cert),
    "listener.name.mutual.ssl.client.auth": "required",
    "sasl.enabled.mechanisms": ["PLAIN", ...SCRAM_MECHANISMS],
    [jaas("PLAIN")]:
      `org.apache.kafka.common.security.plain.PlainLoginModule required user_${user.username}="${user.password}";`,
    ...Object.fromEntries(
      SCRAM_MECHANISMS.map((name) => [
        jaas(name),
        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
      ]),
    ),
  };
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${String(value)}\n`);
  const config = write("server.properties", lines.join(""));

  const [java, ...options] = javaCommand(classPath, 384);
  const format = ["kafka.tools.StorageTool", "format", "--config", config];
  const scramUsers = SCRAM_MECHANISMS.map(
    (name) => `--add-scram=${name}=[name=${user.username},password=${user.password}]`,
  );
  const clusterId = `--cluster-id=${randomBytes(16).toString("base64url")}`;
  await promisify(execFile)(java!, [...options, ...format, clusterId, ...scramUsers], AS_SERVER);

  const start = () =>
    startServerProcess({
      name: "Kafka",
      command: [java!, ...options, "kafka.Kafka", config],
      url: addressOf("PLAINTEXT"),
      stopSignal: "TERM",
      logFile: join(root, "kafka.log"),
      async probe() {
        const socket = connect(portOf("PLAINTEXT"), LOOPBACK);
        await once(socket, "connect").finally(() => socket.destroy());
      },
    });
  let server = await start();
  const client = startKafkaClient(classPath, server.url);

  async function kill(): Promise<void> {
    process.kill(server.pid, "SIGKILL");
    await server.exited;
  }

  return {
    ...client,
    /** The address without TLS or authentication. */
    broker: server.url,
    addressOf,
    portOf,
    proxyPort,
    ca,
    user,
    /** Kills the broker, runs `meanwhile`, and starts the broker again with its data. */
    async interrupt(meanwhile: () => Promise<unknown>) {
      await kill();
      await meanwhile().finally(async () => (server = await start()));
    },
    async stop() {
      await Promise.all([client.close(), kill()]);
      await rm(root, { recursive: true, force: true });
    },
  };
}
