import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CloudAlert, LoaderCircle, Unlink } from "lucide-react";
import Link from "next/link";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { PageMessage } from "@/components/patterns/page-message";
import { Button, buttonClass } from "@/components/ui/button";
import { ApiError, createClient } from "@/sdk";
import { SessionContext } from "@/components/auth/session";
import { clearLinkToken, takeLinkToken, tokenInUrl } from "./link-token";

interface GateProps {
  area: "/portal" | "/admin";
  children: ReactNode;
}

const isDenied = (error: unknown, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status);

/** Renders its children in the browser only, once the user is known to have access to this area. */
export function SessionGate({ area, children }: GateProps) {
  const queries = useQueryClient();
  const [entry, setEntry] = useState<{ token?: string }>();
  useEffect(() => {
    const enter = () => {
      // Cached data may belong to another tenant.
      queries.clear();
      setEntry({ token: area === "/portal" ? takeLinkToken() : undefined });
    };
    const enterWithNewLink = () => tokenInUrl() && enter();
    // Next.js notices a URL change only once its own effects, which follow this one, have run.
    const timer = setTimeout(enter);
    addEventListener("hashchange", enterWithNewLink);
    return () => {
      clearTimeout(timer);
      removeEventListener("hashchange", enterWithNewLink);
    };
  }, [area, queries]);

  if (!entry) return <Spinner />;
  return (
    <Session key={entry.token} area={area} token={entry.token}>
      {children}
    </Session>
  );
}

function Session({ area, token, children }: GateProps & { token?: string }) {
  const queries = useQueryClient();
  const api = useMemo(() => createClient({ url: location.origin, key: token, retries: 0 }), [token]);
  const { data: me, error, refetch } = useQuery({ queryKey: ["me"], queryFn: () => api.me.get() });
  const session = useMemo(() => me && { api, me }, [api, me]);
  useEffect(
    () =>
      // A 401 or 403 may mean that the link has expired, or that the role has changed.
      queries.getQueryCache().subscribe((event) => {
        if (event.type !== "updated" || event.action.type !== "error" || event.query.queryKey[0] === "me")
          return;
        if (isDenied(event.action.error, 401, 403)) void refetch({ cancelRefetch: false });
      }),
    [queries, refetch],
  );
  useEffect(
    () =>
      queries.getMutationCache().subscribe((event) => {
        const error = event.type === "updated" && event.action.type === "error" && event.action.error;
        if (isDenied(error, 401, 403)) void refetch({ cancelRefetch: false });
      }),
    [queries, refetch],
  );

  if (isDenied(error, 401)) {
    if (token || window !== top) return <LinkExpired />;
    return <Redirect to={`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`} />;
  }
  if (!session) {
    if (!error) return <Spinner />;
    return (
      <PageMessage icon={CloudAlert} title="This page could not be loaded" detail={error.message}>
        <Button variant="primary" onClick={() => refetch()}>
          Try again
        </Button>
      </PageMessage>
    );
  }
  const home = session.me.tenant ? "/portal" : "/admin";
  if (home !== area) return <Redirect to={home} />;
  return <SessionContext value={session}>{children}</SessionContext>;
}

function LinkExpired() {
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

function Redirect({ to }: { to: string }) {
  useEffect(() => location.replace(to), [to]);
  return <Spinner />;
}

function Spinner() {
  return (
    <div role="status" aria-label="Loading" className="grid min-h-dvh place-items-center">
      <LoaderCircle className="size-5 text-muted motion-safe:animate-spin" />
    </div>
  );
}
