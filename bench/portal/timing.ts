import { percentile } from "@/bench/percentile";
import { formatNumber, markdownTable } from "@/bench/table";
import type { PageRequest, Requests } from "./requests";

export const LIMIT_MS = 200;

export interface Timing {
  caller: string;
  request: string;
  /** Null where the reply is no list. */
  rows: number | null;
  p50Ms: number;
  p95Ms: number;
  slowestMs: number;
  /** Medians of what it takes until the page has something to show. */
  untilShown: { requests: number; ms: number };
  met: boolean;
}

interface Visit {
  requestsMs: number[];
  rows: number | null;
}

/** Like the pages, it follows the cursor of an empty page. */
async function visit(ask: PageRequest): Promise<Visit> {
  const requestsMs: number[] = [];
  for (let cursor: string | undefined; ;) {
    const start = performance.now();
    const { data, next_cursor }: { data?: unknown; next_cursor?: string | null } = await ask(cursor);
    requestsMs.push(performance.now() - start);
    const rows = Array.isArray(data) ? data.length : null;
    if (rows !== 0 || !next_cursor) return { requestsMs, rows };
    cursor = next_cursor;
  }
}

/** One request at a time. Each round goes through all of them, so that none is warmed by its own repeat. */
export async function timeAll(callers: Record<string, Requests>, rounds: number, signal: AbortSignal) {
  const all = Object.entries(callers).flatMap(([caller, requests]) =>
    Object.entries(requests).map(([request, ask]) => ({ caller, request, ask, visits: [] as Visit[] })),
  );
  for (let round = 0; round < rounds; round++) {
    for (const { caller, request, ask, visits } of all) {
      signal.throwIfAborted();
      visits.push(
        await visit(ask).catch((cause: unknown) => {
          throw new Error(`"${request}" failed for the ${caller}.`, { cause });
        }),
      );
    }
  }
  return all.map(({ caller, request, visits }): Timing => {
    const times = visits.flatMap(({ requestsMs }) => requestsMs);
    const median = (of: (requestsMs: number[]) => number) =>
      percentile(
        visits.map(({ requestsMs }) => of(requestsMs)),
        50,
      );
    const p95Ms = percentile(times, 95);
    return {
      caller,
      request,
      rows: visits.at(-1)!.rows,
      p50Ms: percentile(times, 50),
      p95Ms,
      slowestMs: percentile(times, 100),
      untilShown: {
        requests: median(({ length }) => length),
        ms: median((ms) => ms.reduce((a, b) => a + b)),
      },
      met: p95Ms <= LIMIT_MS,
    };
  });
}

export const timingTable = (timings: Timing[]) =>
  markdownTable(
    ["Caller", "Request", "Rows", "p50 ms", "p95 ms", "Slowest ms", "Until shown", `p95 ≤ ${LIMIT_MS} ms`],
    timings.map(({ caller, request, rows, p50Ms, p95Ms, slowestMs, untilShown, met }) => [
      caller,
      request,
      String(rows ?? ""),
      ...[p50Ms, p95Ms, slowestMs].map(formatNumber),
      untilShown.requests > 1 ? `${untilShown.requests} in ${formatNumber(untilShown.ms)} ms` : "",
      met ? "met" : "MISSED",
    ]),
    2,
  );
