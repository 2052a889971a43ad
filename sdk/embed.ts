import type { FrameMessage, HostMessage, PortalTheme } from "@/lib/contract/embedding";

export type { PortalTheme };

export interface Appearance {
  /** Defaults to "system". */
  theme?: PortalTheme;
  /** Hides the bar with the logo and the tenant's name. The navigation stays. */
  hideHeader?: boolean;
}

export interface EmbedOptions extends Appearance {
  /** Gets the `url` of a new portal link from your backend: at the start, and before each link expires. */
  getLink(): Promise<string>;
  /** Set to false to size the frame with your own CSS. By default the frame is as tall as its content. */
  autoHeight?: boolean;
  /** The frame's name for screen readers. Defaults to "Webhooks". */
  title?: string;
  /** Called whenever `getLink` fails, which is then retried. Defaults to `console.error`. */
  onError?(error: unknown): void;
  /** Called whenever `getLink` succeeds. */
  onLink?(): void;
}

export interface EmbeddedPortal {
  iframe: HTMLIFrameElement;
  /** Changes the appearance without reloading the portal. */
  update(appearance: Appearance): void;
  /** Removes the frame. */
  destroy(): void;
}

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;

/** Shows the portal in `container`. This runs in a browser, and never sees your API key. */
export function embedPortal(container: Element, options: EmbedOptions): EmbeddedPortal {
  const { autoHeight = true, title = "Webhooks", onError = console.error } = options;
  const appearance: Required<Appearance> = { theme: "system", hideHeader: false };
  const destroyed = new AbortController();
  const { signal } = destroyed;
  let link: URL | undefined;
  let isGettingLink = false;

  const iframe = Object.assign(document.createElement("iframe"), { title, allow: "clipboard-write" });
  Object.assign(iframe.style, { display: "block", width: "100%", border: "0" });
  if (autoHeight) iframe.style.height = "36rem";

  // A message to a frame that has not loaded would be logged as an error.
  let readyOrigin: string | undefined;
  const post = (message: HostMessage) =>
    readyOrigin && iframe.contentWindow?.postMessage(message, readyOrigin);

  function update({ theme = appearance.theme, hideHeader = appearance.hideHeader }: Appearance) {
    if (!["light", "dark", "system"].includes(theme))
      throw new TypeError(`The theme "${theme}" is unknown. Use "light", "dark" or "system".`);
    Object.assign(appearance, { theme, hideHeader });
    // The frame inherits this, so its first paint already has the right background.
    iframe.style.colorScheme = theme === "system" ? "light dark" : theme;
    post({ type: "hookhaul:options", ...appearance });
  }

  async function getNewLink() {
    if (isGettingLink) return;
    isGettingLink = true;
    for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(waitMs * 2, MAX_RETRY_MS)) {
      try {
        link = checkLink(await options.getLink(), link);
        break;
      } catch (error) {
        // Queued, so that a handler that throws does not end the retries.
        queueMicrotask(() => signal.aborted || onError(error));
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
    }
    isGettingLink = false;
    if (!link || signal.aborted) return;
    if (iframe.src) post({ type: "hookhaul:link", url: link.href });
    else container.append(Object.assign(iframe, { src: link.href }));
    options.onLink?.();
  }

  // A tall frame does not scroll by itself, so the portal must be told where a dialog would be seen.
  const visibility = new IntersectionObserver((entries) => {
    const { isIntersecting, boundingClientRect: all, intersectionRect: seen } = entries.at(-1)!;
    if (isIntersecting)
      post({ type: "hookhaul:viewport", top: seen.top - all.top, bottom: all.bottom - seen.bottom });
  });
  function reportViewport() {
    visibility.disconnect();
    visibility.observe(iframe);
  }

  function receive({ source, origin, data }: MessageEvent<FrameMessage | null>) {
    if (source !== iframe.contentWindow || origin !== link?.origin) return;
    if (data?.type === "hookhaul:ready") {
      readyOrigin = origin;
      update({});
      // A frame that has reloaded may have lost its link.
      post({ type: "hookhaul:link", url: link.href });
    }
    if (data?.type === "hookhaul:height" && autoHeight) iframe.style.height = `${data.height}px`;
    if (data?.type === "hookhaul:link-expiring") void getNewLink();
    reportViewport();
  }

  update(options);
  addEventListener("message", receive, { signal });
  addEventListener("scroll", reportViewport, { signal, capture: true, passive: true });
  addEventListener("resize", reportViewport, { signal });
  void getNewLink();

  function destroy() {
    destroyed.abort();
    visibility.disconnect();
    iframe.remove();
  }
  return { iframe, update, destroy };
}

/** A `javascript:` URL would run as the host page, and a link to another origin cannot renew this frame. */
function checkLink(url: unknown, previous: URL | undefined): URL {
  const link = typeof url === "string" && /^https?:\/\/.+#token=./.test(url) && new URL(url);
  if (!link) throw new TypeError("getLink must return the url of a portal link, as a string.");
  if (previous && link.origin !== previous.origin)
    throw new TypeError(`getLink returned a link to ${link.origin}, but the frame shows ${previous.origin}.`);
  return link;
}
