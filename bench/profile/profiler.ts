import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import type { Profiler as V8 } from "node:inspector";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { bundleOf } from "@/bench/bundles";
import { formatNumber, markdownTable } from "@/bench/table";
import type { Env, Hookhaul } from "@/tests/harness";

const ROLES = ["web", "worker"] as const;
const TOP_FUNCTIONS = 30;
const TOP_STATEMENTS = 10;
const STATEMENT_CHARACTERS = 110;
const SETTLING_MS = 1000;
/** The native `dispatch` is the inspector starting the profiler. */
const NOT_WORK = ["(idle)", "dispatch"];

export const STATEMENT_TRACKING = {
  shared_preload_libraries: "pg_stat_statements",
  "pg_stat_statements.track_planning": "on",
};

/** Profiles one phase into files whose paths begin with `prefix`. */
export class Profiler {
  constructor(private readonly prefix: string) {}

  envOf(role: (typeof ROLES)[number]): Env {
    const agent = pathToFileURL(bundleOf("profiler")).href;
    return { NODE_OPTIONS: `--import=${agent}`, BENCH_PROFILE: `${this.prefix}-${role}` };
  }

  async start(hookhaul: Hookhaul): Promise<void> {
    await mkdir(dirname(this.prefix), { recursive: true });
    for (const role of ROLES) await rm(this.fileOf(role), { force: true });
    toggle(hookhaul);
    // Starting the profiler stalls a process while it lists its code.
    await sleep(SETTLING_MS);
    await hookhaul.sql("CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()");
  }

  /** Returns the report. */
  async stop(hookhaul: Hookhaul, signal: AbortSignal): Promise<string> {
    toggle(hookhaul);
    const sections = [await this.statements(hookhaul)];
    for (const role of ROLES) {
      const file = this.fileOf(role);
      while (!existsSync(file)) await sleep(50, undefined, { signal });
      sections.push(`${file}\n${selfTimes(JSON.parse(await readFile(file, "utf8")) as V8.Profile)}`);
    }
    return `\n${sections.join("\n\n")}\n`;
  }

  private fileOf(role: string): string {
    return `${this.prefix}-${role}.cpuprofile`;
  }

  private async statements({ sql }: Hookhaul): Promise<string> {
    const rows = await sql<{
      query: string;
      plan_ms: number;
      exec_ms: number;
      calls: string;
      wal_mb: number;
    }>(`
      SELECT regexp_replace(query, '\\s+', ' ', 'g') AS query, total_plan_time AS plan_ms, total_exec_time AS exec_ms,
        calls, rows, shared_blks_hit + shared_blks_read AS blocks, (wal_bytes / 1e6)::float8 AS wal_mb
      FROM pg_stat_statements ORDER BY total_plan_time + total_exec_time DESC`);
    const file = `${this.prefix}-statements.json`;
    await writeFile(file, JSON.stringify(rows, null, 2));
    const top = rows.slice(0, TOP_STATEMENTS).map(({ query, plan_ms, exec_ms, calls, wal_mb }) => {
      const figures = [plan_ms + exec_ms, plan_ms, Number(calls), wal_mb].map(formatNumber);
      return [query.trim().slice(0, STATEMENT_CHARACTERS), ...figures];
    });
    return `${file}\n${markdownTable(["Statement", "Total ms", "Planning ms", "Calls", "WAL MB"], top)}`;
  }
}

function toggle({ webs, workers }: Hookhaul): void {
  for (const each of [...webs, ...workers]) each.signal("SIGUSR2");
}

/** Samples measure elapsed time, so they include waiting for a core. */
function selfTimes({ nodes, samples = [], timeDeltas = [] }: V8.Profile): string {
  const names = new Map(
    nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => {
      const place = url && `${url.replace(/^file:.*\/node_modules\/|^file:.*\//, "")}:${lineNumber + 1}`;
      return [id, `${functionName || "(anonymous)"} ${place}`.trim()];
    }),
  );
  const times = new Map<string, number>();
  samples.forEach((id, n) => {
    const name = names.get(id)!;
    if (!NOT_WORK.includes(name)) times.set(name, (times.get(name) ?? 0) + timeDeltas[n]! / 1000);
  });
  const busy = [...times.values()].reduce((sum, ms) => sum + ms, 0);
  const top = [...times].sort(([, a], [, b]) => b - a).slice(0, TOP_FUNCTIONS);
  const rows = top.map(([name, ms]) => [name, formatNumber(ms), ((100 * ms) / busy).toFixed(1)]);
  return markdownTable(["Function", "Self ms", "% of busy"], rows);
}
