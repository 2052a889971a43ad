import { LoaderCircle, Unlink } from "lucide-react";
import Link from "next/link";
import { useEffect, useState, type ComponentProps } from "react";
import { PageMessage } from "@/components/patterns/page-message";
import { Alert } from "@/components/ui/alert";
import { Button, buttonClass } from "@/components/ui/button";
import { clearLinkToken } from "./link-token";
import { askOtherTabsForToken } from "./new-tabs";

export function LinkExpired() {
  return (
    <PageMessage
      icon={Unlink}
      title="This link is no longer valid"
      detail="The portal link has expired or was revoked. Go back to the page that sent you here to get a new link."
    >
      {window === top && (
        <Link href="/sign-in" onClick={clearLinkToken} className={buttonClass("secondary")}>
          Sign in with an account
        </Link>
      )}
    </PageMessage>
  );
}

const WAIT_FOR_OTHER_TAB_MS = 1500;

/** A page that was opened from the context menu of a link session. */
export function LinkFromOtherTab({ linkId }: { linkId: string }) {
  const [isLate, setIsLate] = useState(false);
  useEffect(() => askOtherTabsForToken(linkId, (token) => location.replace(`#token=${token}`)), [linkId]);
  useEffect(() => {
    const timer = setTimeout(() => setIsLate(true), WAIT_FOR_OTHER_TAB_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!isLate) return <Spinner />;
  return (
    <PageMessage
      icon={Unlink}
      title="Open this page from your app"
      detail="A copied address does not include access to the portal. Go back to the tab that you came from, and click the link there. To get a new tab, hold Ctrl or ⌘ as you click."
    >
      <a href={location.pathname + location.search} className={buttonClass("secondary")}>
        Continue with an account
      </a>
    </PageMessage>
  );
}

/** Tells the stylesheet how far to move dialogs down. */
function reportHeight(alert: HTMLDivElement) {
  const { style } = document.documentElement;
  const size = new ResizeObserver(() => style.setProperty("--session-alert", `${alert.offsetHeight}px`));
  size.observe(alert);
  return () => size.disconnect();
}

/** Floats above the page and its dialogs, which stay open so that nothing typed is lost. */
function SessionAlert(props: Pick<ComponentProps<typeof Alert>, "title" | "actions" | "children">) {
  return (
    <div
      ref={reportHeight}
      data-session-alert
      aria-live="assertive"
      className="pointer-events-auto fixed inset-x-3 top-[calc(var(--hidden-top)+0.5rem)] z-50 mx-auto max-w-3xl rounded-lg bg-canvas shadow-lg"
    >
      <Alert tone="warning" role="alert" {...props} />
    </div>
  );
}

export function WaitingForLink() {
  return (
    <SessionAlert title="Your session has expired">
      Reconnecting. What you have typed is kept, and you can save it once this message is gone.
    </SessionAlert>
  );
}

interface AccountChangedProps {
  to: { type: string; name: string; tenant: { name: string } | null };
  token: string | undefined;
}

export function AccountChanged({ to: { type, name, tenant }, token }: AccountChangedProps) {
  const home = (tenant ? "/portal" : "/admin") + (token ? `#token=${token}` : "");
  const account = [type === "user" && name, tenant?.name].filter(Boolean).join(" of ");
  return (
    <SessionAlert
      title={`You are now signed in as ${account}`}
      actions={<Button onClick={() => location.assign(home)}>Switch account</Button>}
    >
      This page still belongs to the previous account. To keep working here, sign in to that account again.
    </SessionAlert>
  );
}

export function Redirect({ to }: { to: string }) {
  useEffect(() => location.replace(to), [to]);
  return <Spinner />;
}

export function Spinner() {
  return (
    <div role="status" aria-label="Loading" className="grid min-h-dvh place-items-center">
      <LoaderCircle className="size-5 text-muted motion-safe:animate-spin" />
    </div>
  );
}
