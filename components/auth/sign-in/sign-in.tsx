"use client";

import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { ROLE_NAMES } from "@/components/auth/users/roles";
import { Checkbox, Input } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import type { AccountChoice } from "@/lib/contract/schemas/sign-in";
import { SignInCard } from "./sign-in-card";
import { signInWithPassword } from "./requests";
import { SingleSignOn } from "./single-sign-on";

/** Why a single sign-on came back. The address holds only a code, so that nobody can put their own words here. */
const FAILURES = new Map([
  ["unauthenticated", "No account uses that identity yet. Open your invitation, and continue from there."],
  ["conflict", "Another account uses that identity. Open your link again, and choose a password."],
  ["not_found", "Your link has expired or was used already. Ask for a new one."],
  ["unavailable", "Single sign-on did not complete. Try again."],
]);

export function SignIn() {
  const failure = FAILURES.get(useSearchParams().get("error") ?? "");
  const [accounts, setAccounts] = useState<AccountChoice[]>();
  return (
    <SignInCard
      title="Sign in"
      footer="Forgot your password? An owner or an admin can give you a reset link."
    >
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
          <Field name="account" label="Which account?" group>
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
