import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Invitation" };

export default function InvitePage() {
  return <AccountLink remedy="Ask whoever invited you for a new one." />;
}
