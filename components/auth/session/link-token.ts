const TOKEN_KEY = "hookhaul.portal-token";
const LEFT_AT_KEY = "hookhaul.left-at";

/**
 * The history entries that were opened with one portal link, or without any. Each entry stores its visit, so that Back
 * returns to the same tenant, and works in an iframe that is denied storage.
 */
interface Visit {
  startedAt: number;
  token: string | undefined;
}

let visit: Visit | undefined;

function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage) ?? undefined;
  } catch {
    return undefined;
  }
}

/** An entry from before the user left the link or signed out grants nothing. */
function visitOf(state: { visit?: Visit } | null): Visit | undefined {
  const leftAt = Number(withStorage((storage) => storage.getItem(LEFT_AT_KEY)) ?? 0);
  const stored = state?.visit;
  return stored && stored.startedAt <= leftAt ? { ...stored, token: undefined } : stored;
}

/** The router drops unknown state whenever it writes an entry. */
function keepVisitInHistory(): void {
  for (const method of ["pushState", "replaceState"] as const) {
    const write = history[method].bind(history);
    history[method] = (state: object | null, unused, url) => write({ ...state, visit }, unused, url);
  }
}

function setVisit(next: Visit, url?: string): void {
  if (!visit) keepVisitInHistory();
  visit = next;
  // For a URL that is typed into this tab, which has no history entry yet.
  withStorage((storage) =>
    next.token ? storage.setItem(TOKEN_KEY, next.token) : storage.removeItem(TOKEN_KEY),
  );
  history.replaceState(url ? null : history.state, "", url);
}

export const tokenInUrl = () => new URLSearchParams(location.hash.slice(1)).get("token");

/** Returns the portal link token of a history entry, and removes it from the URL so that it is not copied or bookmarked. */
export function takeLinkToken(state = history.state): string | undefined {
  const [fresh, startedAt] = [tokenInUrl(), Date.now()];
  const lastUsed = () => withStorage((storage) => storage.getItem(TOKEN_KEY)) ?? undefined;
  if (fresh) setVisit({ startedAt, token: fresh }, location.pathname + location.search);
  else setVisit(visitOf(state) ?? visit ?? { startedAt, token: lastUsed() });
  return visit!.token;
}

export const isOtherVisit = (state: { visit?: Visit } | null) =>
  state?.visit !== undefined && state.visit.startedAt !== visit?.startedAt;

/** Continues this visit with a link that replaces an expiring one. */
export function renewLinkToken(token: string): void {
  if (visit && visit.token !== token) setVisit({ ...visit, token });
}

export function clearLinkToken(): void {
  if (visit) setVisit({ ...visit, token: undefined });
  withStorage((storage) => {
    storage.removeItem(TOKEN_KEY);
    storage.setItem(LEFT_AT_KEY, String(Date.now()));
  });
}
