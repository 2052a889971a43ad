export { PortalShell as default } from "@/components/shell/portal-shell";
