"use client";

import { useQuery } from "@tanstack/react-query";
import { Unlink } from "lucide-react";
import { useSyncExternalStore } from "react";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { PageMessage } from "@/components/patterns/page-message";
import { tokenInUrl } from "@/components/auth/session/link-token";
import { buttonClass } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import type { AccountLinkDetails } from "@/lib/contract/schemas/sign-in";
import { ApiError } from "@/sdk";
import { SignInCard } from "./sign-in-card";
import { NewPassword } from "./new-password";
import { describeLink, signInWithLink } from "./requests";
import { SingleSignOn } from "./single-sign-on";

function labelsFor({ purpose, role, tenant }: AccountLinkDetails) {
  return {
    setup: {
      title: "Create the first admin",
      description: "This account can manage every tenant and invite other users.",
      action: "Create admin",
    },
    invite: {
      title: `Join ${tenant ?? "the admins"}`,
      description: `You have been invited with the ${role} role.`,
      action: "Accept invitation",
    },
    reset: {
      title: "Reset your password",
      description:
        "Resetting your password signs you out of all other sessions, and revokes the portal links and reset links that you created. Your invitations keep working.",
      action: "Set password",
    },
  }[purpose];
}

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** Shared by setup, invitation and password reset links. */
export function AccountLink({ howToRenew }: { howToRenew: string }) {
  const token = useSyncExternalStore(
    onHashChange,
    () => tokenInUrl() ?? "",
    () => undefined,
  );
  const query = useQuery({
    queryKey: ["account-link", token],
    queryFn: () => describeLink(token!),
    enabled: token !== undefined,
  });
  if (query.error instanceof ApiError && query.error.status < 500) {
    const detail =
      query.error.status === 403
        ? query.error.message
        : `The link has expired or has already been used. ${howToRenew}`;
    return (
      <PageMessage icon={Unlink} title="This link is not valid" detail={detail}>
        <a href="/sign-in" className={buttonClass("secondary")}>
          Go to sign-in
        </a>
      </PageMessage>
    );
  }
  const labels = query.data && labelsFor(query.data);
  return (
    <SignInCard title={labels?.title ?? "Checking your link"} description={labels?.description}>
      <Loaded query={query} skeleton="h-52">
        {({ email }) => (
          <Form key={token} onSubmit={signInWithLink}>
            <input type="hidden" name="token" value={token} />
            <Field name="email" label="Email">
              <Input
                type="email"
                autoComplete="username"
                defaultValue={email ?? ""}
                readOnly={email !== null}
                autoFocus={email === null}
                className="read-only:bg-fill read-only:text-muted"
              />
            </Field>
            <NewPassword name="password" autoFocus={email !== null} />
            <SubmitButton className="h-9 w-full">{labels?.action}</SubmitButton>
            <SingleSignOn />
          </Form>
        )}
      </Loaded>
    </SignInCard>
  );
}
