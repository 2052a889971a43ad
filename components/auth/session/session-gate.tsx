import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CloudAlert, LoaderCircle, Unlink } from "lucide-react";
import Link from "next/link";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { PageMessage } from "@/components/patterns/page-message";
import { Button, buttonClass } from "@/components/ui/button";
import { ApiError, createClient } from "@/sdk";
import { SessionContext } from "./context";
import { forgetLinkToken, takeLinkToken, tokenInAddress } from "./link-token";

interface GateProps {
  area: "/portal" | "/admin";
  children: ReactNode;
}

const isDenied = (error: unknown, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status);

/** Renders its children in the browser only, once it knows that whoever is looking belongs in this area. */
export function SessionGate({ area, children }: GateProps) {
  const queries = useQueryClient();
  const [entry, setEntry] = useState<{ token?: string }>();
  useEffect(() => {
    const enter = () => {
      // What was loaded before may be another tenant's.
      queries.clear();
      setEntry({ token: area === "/portal" ? takeLinkToken() : undefined });
    };
    const enterWithNewLink = () => tokenInAddress() && enter();
    // Next.js notices a change of address only once its own effects, which follow this one, have run.
    const timer = setTimeout(enter);
    addEventListener("hashchange", enterWithNewLink);
    return () => {
      clearTimeout(timer);
      removeEventListener("hashchange", enterWithNewLink);
    };
  }, [area, queries]);

  if (!entry) return <Waiting />;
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
      // A refusal may mean that the link has expired, or that the role has changed.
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
    if (token || window !== top) return <LinkEnded />;
    return <Leave to={`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`} />;
  }
  if (!session) {
    if (!error) return <Waiting />;
    return (
      <PageMessage icon={CloudAlert} title="This page could not be loaded" detail={error.message}>
        <Button variant="primary" onClick={() => refetch()}>
          Try again
        </Button>
      </PageMessage>
    );
  }
  const home = session.me.tenant ? "/portal" : "/admin";
  if (home !== area) return <Leave to={home} />;
  return <SessionContext value={session}>{children}</SessionContext>;
}

function LinkEnded() {
  return (
    <PageMessage
      icon={Unlink}
      title="This link no longer works"
      detail="A portal link lasts only for a while. Get a new one from where you found this one."
    >
      {window === top && (
        <Link href="/sign-in" onClick={forgetLinkToken} className={buttonClass("secondary")}>
          Sign in with an account
        </Link>
      )}
    </PageMessage>
  );
}

function Leave({ to }: { to: string }) {
  useEffect(() => location.replace(to), [to]);
  return <Waiting />;
}

function Waiting() {
  return (
    <div role="status" aria-label="Loading" className="grid min-h-dvh place-items-center">
      <LoaderCircle className="size-5 text-muted motion-safe:animate-spin" />
    </div>
  );
}
