import { medianOf, percentile } from "@/bench/percentile";
import { formatNumber, markdownTable } from "@/bench/table";
import type { PageRequest, Requests } from "./requests";

export const LIMIT_MS = 200;

export interface Timing {
  caller: string;
  request: string;
  /** Null if the response is not a list. */
  rows: number | null;
  p50Ms: number;
  p95Ms: number;
  slowestMs: number;
  /** The median number of requests and time until the page has something to show. */
  untilShown: { requests: number; ms: number };
  met: boolean;
}

interface PageLoad {
  requestsMs: number[];
  rows: number | null;
}

/** Follows the cursor of an empty page, as the portal does. */
async function loadPage(send: PageRequest): Promise<PageLoad> {
  const requestsMs: number[] = [];
  for (let cursor: string | undefined; ;) {
    const start = performance.now();
    const { data, next_cursor }: { data?: unknown; next_cursor?: string | null } = await send(cursor);
    requestsMs.push(performance.now() - start);
    const rows = Array.isArray(data) ? data.length : null;
    if (rows !== 0 || !next_cursor) return { requestsMs, rows };
    cursor = next_cursor;
  }
}

/** One request at a time. Each round goes through all of them, so that no request finds the caches warm from its previous run. */
export async function timeAll(callers: Record<string, Requests>, rounds: number, signal: AbortSignal) {
  const all = Object.entries(callers).flatMap(([caller, requests]) =>
    Object.entries(requests).map(([request, send]) => ({
      caller,
      request,
      send,
      pageLoads: [] as PageLoad[],
    })),
  );
  for (let round = 0; round < rounds; round++) {
    for (const { caller, request, send, pageLoads } of all) {
      signal.throwIfAborted();
      pageLoads.push(
        await loadPage(send).catch((cause: unknown) => {
          throw new Error(`"${request}" failed for the ${caller}.`, { cause });
        }),
      );
    }
  }
  return all.map(({ caller, request, pageLoads }): Timing => {
    const times = pageLoads.flatMap(({ requestsMs }) => requestsMs);
    const median = (of: (requestsMs: number[]) => number) =>
      medianOf(pageLoads, ({ requestsMs }) => of(requestsMs));
    const p95Ms = percentile(times, 95);
    return {
      caller,
      request,
      rows: pageLoads.at(-1)!.rows,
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
