import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Set up" };

export default function SetupPage() {
  return <AccountLink howToRenew="If no admin exists yet, restart the server to print a new link." />;
}
