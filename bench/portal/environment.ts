import { randomBytes } from "node:crypto";
import type { RegisterCleanup } from "@/bench/cleanup";
import { startReceivers } from "@/cli/demo/receivers";
import { seedSample } from "@/lib/features/demo/seed";
import { createClient } from "@/sdk";
import { startHookhaul, startServers } from "@/tests/harness";
import { LARGE, planFor, tenantAt } from "./plan";
import { adminRequests, tenantRequests } from "./requests";

const TABLES = [
  "tenants",
  "endpoints",
  "events",
  "deliveries",
  "attempts",
  "pending_deliveries",
  "dead_letters",
  "tenant_rollups",
  "endpoint_rollups",
];

/** A web process on a seeded database. No worker runs, so the backlog stays as it was seeded. */
export async function startEnvironment(shrink: number, register: RegisterCleanup) {
  const servers = register(await startServers({ fsync: true }));
  const secret = randomBytes(24).toString("hex");
  const hookhaul = register(await startHookhaul({ servers, workers: 0, env: { HOOKHAUL_SECRET: secret } }));
  const plan = planFor(await startReceivers(), shrink);
  await seedSample({ databaseUrl: hookhaul.databaseUrl, secret }, plan);
  await hookhaul.sql("CHECKPOINT");
  const [stored] = await hookhaul.sql<Record<string, number>>(
    `SELECT ${TABLES.map((table) => `(SELECT count(*)::int FROM ${table}) AS ${table}`).join()}`,
  );

  const { url } = hookhaul;
  const admin = createClient({ url, key: hookhaul.adminKey });
  const inPortalOf = async (id: string) => {
    await admin.tenants.update({ id, limits: { requests_per_second: 100_000 } });
    const link = await admin.tenants.createPortalLink({ id, expires_in_s: 86_400 });
    const key = new URLSearchParams(new URL(link.url).hash.slice(1)).get("token")!;
    return tenantRequests(createClient({ url, key, retries: 0 }), id);
  };
  const small = tenantAt(Math.ceil(plan.tenants.length / 10));
  const callers = {
    "large tenant": await inPortalOf(LARGE),
    "small tenant": await inPortalOf(small),
    admin: await adminRequests(admin, small),
  };
  return { stored: stored!, callers };
}
