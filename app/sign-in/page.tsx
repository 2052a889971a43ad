export const metadata = { title: "Sign in" };

export { SignIn as default } from "@/components/sign-in/sign-in";
