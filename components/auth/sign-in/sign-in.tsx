"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { useSite } from "@/components/patterns/brand/site";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { ROLE_NAMES } from "@/components/auth/users/roles";
import { linkClass } from "@/components/ui/button";
import { Checkbox, Input } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import type { AccountChoice } from "@/lib/contract/schemas/sign-in";
import { SignInCard } from "./sign-in-card";
import { signInWithPassword } from "./requests";
import { SingleSignOn } from "./single-sign-on";

/** Single sign-on errors. The URL holds only a code, so that a crafted link cannot inject text. */
const FAILURES = new Map([
  [
    "unauthenticated",
    "No account is linked to that identity. Open your invitation link to connect your account.",
  ],
  ["conflict", "That identity is linked to another account. Open your link again and set a password."],
  ["not_found", "Your link has expired or has already been used. Ask for a new link."],
  ["unavailable", "Single sign-on did not complete. Try again."],
]);

export function SignIn() {
  const failure = FAILURES.get(useSearchParams().get("error") ?? "");
  const [accounts, setAccounts] = useState<AccountChoice[]>();
  const footer = useSite().sendsMail ? (
    <Link href="/forgot-password" className={linkClass}>
      Forgot your password?
    </Link>
  ) : (
    "Forgot your password? Ask an owner or an admin for a reset link."
  );
  return (
    <SignInCard title="Sign in" footer={footer}>
      {failure && (
        <Alert tone="danger" role="alert">
          {failure}
        </Alert>
      )}
      <Form onSubmit={(fields) => signInWithPassword(fields).then(setAccounts)}>
        <div className="space-y-4" onChange={() => setAccounts(undefined)}>
          <Field name="email" label="Email">
            <Input type="email" autoComplete="username" autoFocus />
          </Field>
          <Field name="password" label="Password">
            <Input type="password" autoComplete="current-password" />
          </Field>
        </div>
        {accounts && (
          <Field name="account" label="Select an account" group>
            {accounts.map(({ id, role, tenant }, index) => (
              <Checkbox
                key={id}
                type="radio"
                name="account"
                value={id}
                label={tenant ?? "All tenants"}
                hint={ROLE_NAMES[role]}
                defaultChecked={index === 0}
                autoFocus={index === 0}
                className="py-1"
              />
            ))}
          </Field>
        )}
        <SubmitButton className="h-9 w-full">Sign in</SubmitButton>
        <SingleSignOn />
      </Form>
    </SignInCard>
  );
}
