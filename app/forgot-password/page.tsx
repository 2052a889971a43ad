export const metadata = { title: "Reset your password" };

export { ForgotPassword as default } from "@/components/auth/sign-in/forgot-password";
