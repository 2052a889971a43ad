import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Invitation" };

export default function InvitePage() {
  return <AccountLink howToRenew="Ask the person who invited you for a new link." />;
}
