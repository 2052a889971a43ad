const STORAGE_KEY = "hookhaul.portal-token";

let inMemory: string | undefined;

/** A frame may be denied its storage. The token then lasts only until the page reloads. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get("token");

/** The token of the portal link that this tab came by. It leaves the address, so that it is not copied or bookmarked. */
export function takeLinkToken(): string | undefined {
  const fresh = tokenInAddress();
  if (fresh) {
    inMemory = fresh;
    withStorage((storage) => storage.setItem(STORAGE_KEY, fresh));
    history.replaceState(null, "", location.pathname + location.search);
  }
  return inMemory ?? withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? undefined;
}

export function forgetLinkToken(): void {
  inMemory = undefined;
  withStorage((storage) => storage.removeItem(STORAGE_KEY));
}
