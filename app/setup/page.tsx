import { AccountLink } from "@/components/auth/sign-in/account-link";

export const metadata = { title: "Set up" };

export default function SetupPage() {
  return <AccountLink remedy="Until there is an admin, each start prints a new one." />;
}
