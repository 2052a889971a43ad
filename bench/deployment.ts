import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Vault } from "@/lib/platform/crypto/vault";
import { startHookhaul, startServers, type Hookhaul } from "@/tests/harness";
import { issue } from "@/tests/http-client/certificates";
import { bundleOf } from "./bundles";
import { unlessAborted } from "./command";
import { storeCustomers, type Customers } from "./customers";
import type { RegisterCleanup } from "./cleanup";
import { STATEMENT_TRACKING, type Profiler } from "./profile/profiler";
import { Receiver } from "./receiver/receiver";
import { Records } from "./records";
import type { Seed } from "./seeds";
import { Api } from "./senders/api";
import { Bare } from "./senders/bare";
import type { Contender, Sender } from "./senders/sender";
import type { Pids } from "./usage";

export interface DeploymentSpec {
  contender: Contender;
  customers: Customers;
  https?: boolean | undefined;
  seed?: Seed | undefined;
  profiler?: Profiler | undefined;
}

export interface Deployment {
  sender: Sender;
  receiver: Receiver;
  /** The receiver's. */
  origin: string;
  pids: Pids;
  /** Missing for bare. */
  store?: { hookhaul: Hookhaul; records: Records };
}

/** Everything is new for each phase, so that none inherits another's rows, vacuums or memory. */
export async function deploy(
  blueprint: DeploymentSpec,
  keep: RegisterCleanup,
  signal: AbortSignal,
): Promise<Deployment> {
  const { contender, customers, https, seed, profiler } = blueprint;
  const tls = https ? await certify(keep) : undefined;
  const receiver = keep(new Receiver());
  const responseMs = customers.endpoints.map(({ tenant }) => tenant.group.responseMs ?? 0);
  const origin = `${tls ? "https" : "http"}://127.0.0.1:${await receiver.ask("listen", { responseMs, tls })}`;
  const pids = { receiver: receiver.pid, load: process.pid };
  if (contender === "bare") {
    return { sender: keep(new Bare(origin, customers.endpoints)), receiver, origin, pids };
  }

  const servers = keep(await startServers({ fsync: true, postgresSettings: profiler && STATEMENT_TRACKING }));
  const secret = randomBytes(24).toString("hex");
  const hookhaul = keep(
    await startHookhaul({
      servers,
      webs: 0,
      workers: 0,
      discardLogs: true,
      env: { HOOKHAUL_SECRET: secret, NODE_EXTRA_CA_CERTS: tls?.authorityFile, NODE_OPTIONS: undefined },
      ...(contender === "plain" && {
        webBundle: bundleOf("plain-web"),
        workerBundle: bundleOf("plain-worker"),
      }),
    }),
  );
  // The web process makes the partitions, and the worker is to find the seeded rows already there.
  const web = await hookhaul.startWeb(profiler?.envOf("web"));
  await storeCustomers(hookhaul.sql, new Vault(secret), origin, customers);
  if (seed) await unlessAborted(seed(hookhaul.sql), signal);
  await hookhaul.sql("CHECKPOINT");
  const worker = await hookhaul.startWorker(profiler?.envOf("worker"));

  return {
    sender: keep(new Api(hookhaul.url, hookhaul.adminKey)),
    receiver,
    origin,
    pids: {
      ...pids,
      postgres: servers.postgres.pid,
      redis: servers.redis.pid,
      web: web.pid,
      worker: worker.pid,
    },
    store: { hookhaul, records: keep(await Records.open(hookhaul.databaseUrl)) },
  };
}

async function certify(keep: RegisterCleanup) {
  const folder = await mkdtemp(join(tmpdir(), "hookhaul-bench-"));
  keep({ stop: () => rm(folder, { recursive: true }) });
  const authority = await issue();
  const { key, cert } = await issue({ issuer: authority, names: ["127.0.0.1"] });
  const authorityFile = join(folder, "authority.pem");
  await writeFile(authorityFile, authority.cert);
  return { key: key.toString(), cert, authorityFile };
}
