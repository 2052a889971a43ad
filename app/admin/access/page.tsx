export const metadata = { title: "Access" };

export { AdminAccess as default } from "@/components/shell/settings-pages";
