"use client";

import Link from "next/link";
import { useState } from "react";
import { useSite } from "@/components/patterns/brand/site";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Alert } from "@/components/ui/alert";
import { linkClass } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { requestPasswordReset } from "./requests";
import { SignInCard } from "./sign-in-card";

const BACK = (
  <Link href="/sign-in" className={linkClass}>
    Back to sign-in
  </Link>
);

export function ForgotPassword() {
  const { sendsMail, singleSignOn } = useSite();
  const [requested, setRequested] = useState<string>();
  if (!sendsMail) {
    return (
      <SignInCard title="Reset your password" footer={BACK}>
        <p className="text-muted">Ask an owner or an admin for a reset link.</p>
      </SignInCard>
    );
  }
  if (requested) {
    return (
      <SignInCard title="Check your email" footer={BACK}>
        <Alert tone="accent" role="status">
          If <span className="font-medium wrap-anywhere">{requested}</span> has an account with a password, a
          reset link is on its way. The link expires in an hour.
        </Alert>
        <p className="text-compact text-muted">
          {singleSignOn && `Accounts that use ${singleSignOn} get no email. `}If nothing arrives, check your
          spam folder, or ask an owner or an admin for a reset link.
        </p>
      </SignInCard>
    );
  }
  return (
    <SignInCard
      title="Reset your password"
      description="Enter your email address to get a reset link."
      footer={BACK}
    >
      <Form onSubmit={({ email = "" }) => requestPasswordReset(email).then(() => setRequested(email))}>
        <Field name="email" label="Email">
          <Input type="email" autoComplete="username" autoFocus />
        </Field>
        <SubmitButton className="h-9 w-full">Send reset link</SubmitButton>
      </Form>
    </SignInCard>
  );
}
