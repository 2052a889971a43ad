import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Reset your password" };

export default function ResetPage() {
  return <AccountLink howToRenew="Go to the sign-in page to request a new link." />;
}
