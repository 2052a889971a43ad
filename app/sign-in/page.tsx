export const metadata = { title: "Sign in" };

export { SignIn as default } from "@/components/auth/sign-in/sign-in";
