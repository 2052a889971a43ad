const STORAGE_KEY = "hookhaul.portal-token";

let inMemory: string | undefined;

/** An iframe may be denied access to storage. The token then lasts only until the page reloads. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export const tokenInUrl = () => new URLSearchParams(location.hash.slice(1)).get("token");

/** Returns this tab's portal link token, and removes it from the URL so that it is not copied or bookmarked. */
export function takeLinkToken(): string | undefined {
  const fresh = tokenInUrl();
  if (fresh) {
    inMemory = fresh;
    withStorage((storage) => storage.setItem(STORAGE_KEY, fresh));
    history.replaceState(null, "", location.pathname + location.search);
  }
  return inMemory ?? withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? undefined;
}

export function clearLinkToken(): void {
  inMemory = undefined;
  withStorage((storage) => storage.removeItem(STORAGE_KEY));
}
