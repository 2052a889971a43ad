"use client";

import { useQuery } from "@tanstack/react-query";
import { Unlink } from "lucide-react";
import { useSyncExternalStore } from "react";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { PageMessage } from "@/components/patterns/page-message";
import { tokenInAddress } from "@/components/auth/session/link-token";
import { buttonClass } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import type { AccountLinkDetails } from "@/lib/contract/schemas/sign-in";
import { ApiError } from "@/sdk";
import { SignInCard } from "./sign-in-card";
import { NewPassword } from "./new-password";
import { describeLink, signInWithLink } from "./requests";
import { SingleSignOn } from "./single-sign-on";

function wordsFor({ purpose, role, tenant }: AccountLinkDetails) {
  return {
    setup: {
      title: "Create the first admin",
      description: "This account manages every tenant, and invites everybody else.",
      action: "Create admin",
    },
    invite: {
      title: `Join ${tenant ?? "the admins"}`,
      description: `You are invited with the role “${role}”.`,
      action: "Accept invitation",
    },
    reset: {
      title: "Reset your password",
      description: "This signs you out everywhere else.",
      action: "Set password",
    },
  }[purpose];
}

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** The page of a set-up link, an invitation and a password reset alike. */
export function AccountLink({ remedy }: { remedy: string }) {
  const token = useSyncExternalStore(
    onHashChange,
    () => tokenInAddress() ?? "",
    () => undefined,
  );
  const query = useQuery({
    queryKey: ["account-link", token],
    queryFn: () => describeLink(token!),
    enabled: token !== undefined,
  });
  if (query.error instanceof ApiError && query.error.status < 500) {
    const detail =
      query.error.status === 403 ? query.error.message : `It has expired, or was used already. ${remedy}`;
    return (
      <PageMessage icon={Unlink} title="This link does not work" detail={detail}>
        <a href="/sign-in" className={buttonClass("secondary")}>
          Go to sign-in
        </a>
      </PageMessage>
    );
  }
  const words = query.data && wordsFor(query.data);
  return (
    <SignInCard title={words?.title ?? "Checking your link"} description={words?.description}>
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
            <SubmitButton className="h-9 w-full">{words?.action}</SubmitButton>
            <SingleSignOn />
          </Form>
        )}
      </Loaded>
    </SignInCard>
  );
}
