import { notFound } from "@/lib/contract/errors";
import { createdAt } from "@/lib/contract/ids";
import type { SourceMap } from "@/lib/contract/schemas/sources/map";
import type { Source as SourceResponse, SourceKindName } from "@/lib/contract/schemas/sources/source";
import { sql, type Sql, type Store } from "@/lib/platform/database/database";
import type { Source } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Lag } from "./kind";
import { decryptSettings, maskCredentials, settingsOfKind } from "./settings";

/** Longer than a takeover, and than a failing worker waits before it tries again. */
export const LEASE_GRACE_MS = 15_000;

const NO_WORKER = "No worker is reading this source. Start a worker.";

export async function findSource({ prisma }: Store, name: string): Promise<Source> {
  const source = await prisma.source.findUnique({ where: { name } });
  if (!source) throw notFound("source", name);
  return source;
}

export const mapOf = ({ map }: Pick<Source, "map">) => map as SourceMap | null;

export async function saveLag(db: Sql, sourceId: string, { messages, seconds }: Lag): Promise<void> {
  const lag = sql`(${messages}::bigint, ${seconds === undefined ? null : Math.round(seconds)}::int)`;
  await db.query(sql`
    UPDATE sources SET (lag, lag_seconds) = ${lag}
    WHERE id = ${sourceId}::uuid AND (lag, lag_seconds) IS DISTINCT FROM ${lag}`);
}

/** Every source, or only the named one, as the API shows it. */
export async function readSources(
  { db, vault }: Pick<Runtime, "db" | "vault">,
  name?: string,
): Promise<SourceResponse[]> {
  const recently = new Date(Date.now() - LEASE_GRACE_MS);
  const sources = await db.prisma.source.findMany({
    where: { name },
    orderBy: { name: "asc" },
    include: {
      leases: { where: { expiresAt: { gt: recently } } },
      _count: { select: { rejectedMessages: true } },
    },
  });
  return sources.map((source) => {
    const failed = source.leases.find(({ revision, error }) => revision === source.revision && error);
    const isUnread = source.leases.length === 0 && source.updatedAt < recently;
    const error = source.paused ? null : (failed?.error ?? (isUnread ? NO_WORKER : null));
    return {
      ...maskCredentials(settingsOfKind(source.kind), decryptSettings(vault, source)),
      name: source.name,
      kind: source.kind as SourceKindName,
      map: mapOf(source),
      create_tenants: source.createTenants,
      status: source.paused ? "paused" : error ? "failing" : "running",
      error,
      lag: source.lag === null ? null : Number(source.lag),
      lag_seconds: source.lagSeconds,
      accepted: Number(source.accepted),
      rejected: Number(source.rejected),
      rejected_pending: source._count.rejectedMessages,
      created_at: createdAt(source.id),
      updated_at: source.updatedAt.toISOString(),
    };
  });
}

export async function readSource(
  runtime: Pick<Runtime, "db" | "vault">,
  name: string,
): Promise<SourceResponse> {
  const [source] = await readSources(runtime, name);
  if (!source) throw notFound("source", name);
  return source;
}
