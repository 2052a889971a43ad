import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CloudAlert } from "lucide-react";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { SessionContext } from "@/components/auth/session";
import { PageMessage } from "@/components/patterns/page-message";
import { Button } from "@/components/ui/button";
import { errorText } from "@/components/ui/error-text";
import { USER_HEADER } from "@/lib/contract/permissions";
import { ApiError, createClient, type Client } from "@/sdk";
import { AccountChanged, LinkExpired, Redirect, Spinner, WaitingForLink } from "./gate-messages";
import { renewLinkToken } from "./link-token";
import { shareLinkWithNewTabs } from "./new-tabs";
import { useLinkRenewal, type Host } from "./use-host";

type Me = Awaited<ReturnType<Client["me"]["get"]>>;

interface SessionProps {
  area: "/portal" | "/admin";
  token: string | undefined;
  host: Host | undefined;
  children: ReactNode;
}

const isDenied = (error: unknown, ...statuses: number[]) =>
  error instanceof ApiError && statuses.includes(error.status);

const clientFor = (key: string | undefined, userId?: string) =>
  createClient({ url: location.origin, key, retries: 0, headers: userId ? { [USER_HEADER]: userId } : {} });

/** A renewed link continues the session, so for a link only the tenant counts. */
const accountOf = ({ type, id, tenant }: Me) => (type === "user" ? id : `portal of ${tenant?.id}`);

/** Keeps the page with the account that it was opened for, whatever happens to the cookie or the host's link. */
export function Session({ area, host, children, ...entered }: SessionProps) {
  const token = host?.token ?? entered.token;
  const { data: latest, dataUpdatedAt, error, refetch } = useIdentity(token);
  const [shown, setShown] = useState<{ me: Me; token: string | undefined }>();
  const isOtherAccount = latest && shown && accountOf(latest) !== accountOf(shown.me);
  if (latest && latest !== shown?.me && !isOtherAccount) setShown({ me: latest, token });
  const session = useSession(shown?.me, shown?.token);

  const hasEnded = isDenied(error, 401);
  const expiresAt = latest?.expires_in_s == null ? undefined : dataUpdatedAt + latest.expires_in_s * 1000;
  useLinkRenewal(host?.askForLink, hasEnded ? 0 : expiresAt);

  if (hasEnded && !(host && session)) {
    if (token || window !== top) return <LinkExpired />;
    return <Redirect to={`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`} />;
  }
  if (!session) {
    if (!error) return <Spinner />;
    return (
      <PageMessage icon={CloudAlert} title="This page could not be loaded" detail={errorText(error)}>
        <Button variant="primary" onClick={() => refetch()}>
          Try again
        </Button>
      </PageMessage>
    );
  }
  const home = session.me.tenant ? "/portal" : "/admin";
  if (home !== area) return <Redirect to={home} />;
  return (
    <SessionContext value={session}>
      {hasEnded ? <WaitingForLink /> : isOtherAccount && <AccountChanged to={latest} token={token} />}
      {children}
    </SessionContext>
  );
}

/** Who the token or the cookie is now. */
function useIdentity(token: string | undefined) {
  const queries = useQueryClient();
  const identity = useQuery({ queryKey: ["me", token], queryFn: () => clientFor(token).me.get() });
  const { refetch } = identity;
  useEffect(() => {
    // A 401 or 403 may mean that the link has expired, or that the role or the account has changed.
    const check = (error: unknown) => isDenied(error, 401, 403) && void refetch({ cancelRefetch: false });
    const stops = [
      queries.getQueryCache().subscribe((event) => {
        if (event.type === "updated" && event.action.type === "error" && event.query.queryKey[0] !== "me")
          check(event.action.error);
      }),
      queries.getMutationCache().subscribe((event) => {
        if (event.type === "updated" && event.action.type === "error") check(event.action.error);
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }, [queries, refetch]);
  return identity;
}

function useSession(me: Me | undefined, token: string | undefined) {
  const queries = useQueryClient();
  const id = me?.id;
  const api = useMemo(() => clientFor(token, token ? undefined : id), [token, id]);
  useEffect(() => {
    if (!token || !id) return;
    renewLinkToken(token);
    void queries.invalidateQueries({ predicate: ({ state }) => isDenied(state.error, 401) });
    return shareLinkWithNewTabs(id, token);
  }, [queries, token, id]);
  return useMemo(() => me && { api, me }, [api, me]);
}
