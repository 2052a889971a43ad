import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Reset your password" };

export default function ResetPage() {
  return <AccountLink howToRenew="Ask an owner or an admin for a new link." />;
}
