const CHANNEL = "hookhaul.portal-links";
const NEEDS_TOKEN = /^\/(portal|docs)(\/|$)/;

interface Handover {
  linkId: string;
  /** Absent from the request. */
  token?: string;
}

function ownLinkAt(target: EventTarget | null): HTMLAnchorElement | undefined {
  const link = target instanceof Element && target.closest<HTMLAnchorElement>("a[href]:not([download])");
  return link && link.origin === location.origin && NEEDS_TOKEN.test(link.pathname) ? link : undefined;
}

/** A new tab starts with empty storage, so this tab passes its portal link on. Returns a function that stops it. */
export function shareLinkWithNewTabs(linkId: string, token: string): () => void {
  const addToken = (event: MouseEvent) => {
    const link = ownLinkAt(event.target);
    const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || event.button > 1 || !(event.button === 1 || hasModifier || link.target === "_blank")) return;
    const href = link.getAttribute("href")!;
    link.hash = `token=${token}`;
    setTimeout(() => link.setAttribute("href", href));
  };
  // The context menu can also copy the address, so it gets only the link's id, and the new tab asks for the token.
  const addLinkId = ({ target }: MouseEvent) => {
    const link = ownLinkAt(target);
    if (link && !link.hash) link.setAttribute("href", `${link.pathname}${link.search}#link=${linkId}`);
  };
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }: MessageEvent<Handover>) => {
    if (data.linkId === linkId && !data.token) channel.postMessage({ linkId, token } satisfies Handover);
  };

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  addEventListener("click", addToken, options);
  addEventListener("auxclick", addToken, options);
  addEventListener("contextmenu", addLinkId, options);
  return () => {
    listening.abort();
    channel.close();
  };
}

export const linkIdInUrl = () => new URLSearchParams(location.hash.slice(1)).get("link");

/** Gets no answer if the other tab has closed, or is an iframe in another site. Returns a function that stops waiting. */
export function askOtherTabsForToken(linkId: string, onToken: (token: string) => void): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }: MessageEvent<Handover>) => {
    if (data.linkId === linkId && data.token) onToken(data.token);
  };
  channel.postMessage({ linkId } satisfies Handover);
  return () => channel.close();
}
