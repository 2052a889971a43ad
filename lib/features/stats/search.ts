import { createdAt, idPattern, publicId, uuidOf, type IdPrefix } from "@/lib/contract/ids";
import { MASK } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import type { SearchResult } from "@/lib/contract/schemas/system";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { maskUrl, mayReadSecrets } from "@/lib/features/auth/url-masking";
import { MAX_SORTED_ROWS } from "@/lib/features/common/bounded-scan";
import { service } from "@/lib/features/common/service";

const MAX_RESULTS = 10;
const MAX_URLS_TO_MASK = 1000;

interface Kind {
  type: SearchResult["type"];
  prefix: IdPrefix;
  /** With `id`, `tenant_id`, `label` and `endpoint_id`. */
  rows: Statement;
}

const NO_ENDPOINT = sql`NULL::uuid AS endpoint_id`;
const tasksOf = (kind: string) =>
  sql`SELECT id, tenant_id, status::text AS label, ${NO_ENDPOINT} FROM tasks WHERE kind = ${kind}::task_kind`;

const ENDPOINTS: Kind = {
  type: "endpoint",
  prefix: "ep",
  rows: sql`SELECT id, tenant_id, CASE kind WHEN 'push' THEN url ELSE 'Pull endpoint' END AS label, id AS endpoint_id FROM endpoints WHERE deleted_at IS NULL`,
};
const EVENTS: Kind = {
  type: "event",
  prefix: "evt",
  rows: sql`SELECT *, type AS label, ${NO_ENDPOINT} FROM events`,
};
const KINDS: Kind[] = [
  ENDPOINTS,
  EVENTS,
  { type: "delivery", prefix: "dlv", rows: sql`SELECT *, event_type AS label FROM deliveries` },
  {
    type: "subscription",
    prefix: "sub",
    rows: sql`SELECT s.id, tenant_id, event_type AS label, endpoint_id
      FROM subscriptions s JOIN endpoints e ON e.id = endpoint_id WHERE deleted_at IS NULL`,
  },
  { type: "replay", prefix: "rpl", rows: tasksOf("replay") },
  { type: "broadcast", prefix: "brd", rows: tasksOf("broadcast") },
  {
    type: "api_key",
    prefix: "key",
    rows: sql`SELECT id, tenant_id, name AS label, ${NO_ENDPOINT} FROM api_keys`,
  },
];

const contains = (column: Statement, part: string) => sql`strpos(lower(${column}), lower(${part})) > 0`;

export const search = service(operations.stats.search, async ({ q }, { actor }, { db }) => {
  const identified = KINDS.find(({ prefix }) => idPattern(prefix).test(q));
  const found = await Promise.all([
    identified ? findById(db, actor, identified, q) : findByUrl(db, actor, q),
    findTenants(db, q),
    find(db, EVENTS, sql`idempotency_key = ${q}`),
    find(db, EVENTS, sql`ordering_key = ${q}`),
    find(db, EVENTS, sql`tags @> ARRAY[${q}::text]`),
  ]);
  const [first, tenants, ...events] = found;
  const results = (identified ? found : [tenants, first, ...events]).flat();
  return { data: [...new Map(results.map((result) => [result.type + result.id, result])).values()] };
});

const withMaskedUrl = (result: SearchResult): SearchResult =>
  result.type === "endpoint" ? { ...result, label: maskUrl(result.label) } : result;

async function findById(db: Sql, actor: Actor, kind: Kind, id: string): Promise<SearchResult[]> {
  const found = await find(db, kind, sql`id = ${uuidOf(id)}::uuid`);
  return mayReadSecrets(actor) ? found : found.map(withMaskedUrl);
}

async function findByUrl(db: Sql, actor: Actor, part: string): Promise<SearchResult[]> {
  if (mayReadSecrets(actor)) return find(db, ENDPOINTS, contains(sql`label`, part));
  // A match on a hidden part would let the reader find out a credential, one character at a time.
  const masked = maskUrl(part).toLowerCase();
  const candidates = await find(
    db,
    ENDPOINTS,
    contains(sql`label`, masked.split(MASK)[0]!),
    MAX_URLS_TO_MASK,
  );
  return candidates
    .map(withMaskedUrl)
    .filter(({ label }) => label.toLowerCase().includes(masked))
    .slice(0, MAX_RESULTS);
}

/** The inner limit bounds the work for a common tag, and keeps the planner from scanning all rows by id. */
async function find(
  db: Sql,
  { type, prefix, rows }: Kind,
  matches: Statement,
  limit = MAX_RESULTS,
): Promise<SearchResult[]> {
  const found = await db.query<Pick<SearchResult, "id" | "tenant" | "label" | "endpoint_id">>(sql`
    SELECT r.id, r.label, r.endpoint_id, t.external_id AS tenant
    FROM (SELECT id, tenant_id, label, endpoint_id FROM (${rows}) r WHERE ${matches} LIMIT ${MAX_SORTED_ROWS}::int) r
    LEFT JOIN tenants t ON t.id = r.tenant_id
    WHERE r.tenant_id IS NULL OR t.external_id IS NOT NULL
    ORDER BY r.id DESC LIMIT ${limit}::int`);
  return found.map(({ id, endpoint_id, ...row }) => ({
    ...row,
    type,
    id: publicId(prefix, id),
    endpoint_id: endpoint_id && publicId("ep", endpoint_id),
    created_at: createdAt(id),
  }));
}

async function findTenants(db: Sql, part: string): Promise<SearchResult[]> {
  const found = await db.query<{ id: string; name: string; created_at: Date }>(sql`
    SELECT external_id AS id, name, created_at FROM tenants
    WHERE external_id IS NOT NULL AND (${contains(sql`external_id`, part)} OR ${contains(sql`name`, part)})
    ORDER BY external_id = ${part} DESC, name LIMIT ${MAX_RESULTS}::int`);
  return found.map(({ id, name, created_at }) => ({
    type: "tenant",
    id,
    tenant: id,
    label: name,
    endpoint_id: null,
    created_at: created_at.toISOString(),
  }));
}
