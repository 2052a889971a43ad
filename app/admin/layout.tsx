export { AdminShell as default } from "@/components/shell/admin-shell";
