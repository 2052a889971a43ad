import type { Problem } from "@/lib/contract/schemas/problem";
import { ApiError, ConnectionError } from "./errors";
import type { Prepared } from "./request";

export interface Patience {
  retries: number;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;
/** A caller who is told to wait longer hears of it at once, and can decide. */
const LONGEST_RETRY_AFTER_S = 60;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];

/** Gives the body of a 2xx reply. */
export async function sendWithRetries(request: Prepared, patience: Patience): Promise<string> {
  let mayHaveRun = false;
  for (let retry = 0; ; retry++) {
    try {
      return await send(request, patience);
    } catch (error) {
      const refusal = error instanceof ApiError ? error : undefined;
      if (mayHaveRun && request.method === "DELETE" && refusal?.code === "not_found") return "";
      const mayPass = refusal ? isPassing(refusal) : error instanceof ConnectionError;
      if (!mayPass || retry >= patience.retries) throw error;
      mayHaveRun ||= !refusal || refusal.status >= 500;
      const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** retry, LONGEST_PAUSE_MS);
      const waitMs = refusal?.retryAfterS === undefined ? backoffMs : refusal.retryAfterS * 1000;
      await pause(waitMs * (1 + Math.random() / 4), patience.signal);
    }
  }
}

function isPassing({ status, retryAfterS }: ApiError): boolean {
  if (retryAfterS === undefined) return PASSING_STATUSES.includes(status);
  return retryAfterS <= LONGEST_RETRY_AFTER_S && (status === 409 || PASSING_STATUSES.includes(status));
}

async function send({ url, ...init }: Prepared, { timeoutMs, signal }: Patience): Promise<string> {
  signal?.throwIfAborted();
  const exchange = new AbortController();
  const abort = () => exchange.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  let response: Response;
  let text: string;
  try {
    // A followed redirect can turn a publish into a GET, whose 200 would pass for success.
    response = await fetch(url, { ...init, redirect: "manual", signal: exchange.signal });
    text = await response.text();
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = exchange.signal.aborted ? `no answer within ${timeoutMs} ms` : reasonOf(cause as Error);
    throw new ConnectionError(`Cannot reach ${url.origin} (${reason}).`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  if (response.ok) return text;
  throw new ApiError(response.status, problemOf(response, text), retryAfterOf(response));
}

function reasonOf({ message, cause }: Error): string {
  const inner = cause as { message?: string; code?: string } | undefined;
  return inner?.message || inner?.code || message;
}

function problemOf({ headers }: Response, text: string): Partial<Problem> | undefined {
  if (headers.get("content-type")?.startsWith("application/problem+json")) return JSON.parse(text) as Problem;
  const location = headers.get("location");
  return location
    ? { detail: `The server redirects to ${location}. Use Hookhaul's own address.` }
    : undefined;
}

function retryAfterOf({ headers }: Response): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(value) ? Number(value) : Math.ceil((Date.parse(value) - Date.now()) / 1000);
  return seconds > 0 ? seconds : undefined;
}

/** Ends early on `signal`, which the next try then reports. */
function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}
