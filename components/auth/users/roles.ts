import type { Role } from "@/lib/contract/permissions";

export const ROLE_NAMES: Record<Role, string> = {
  viewer: "Viewer",
  member: "Member",
  owner: "Owner",
  support: "Support",
  admin: "Admin",
};

export const ROLE_HINTS: Record<Role, string> = {
  viewer: "Can view logs, payloads and charts, but not secrets.",
  member: "Can also manage endpoints and secrets, and replay deliveries.",
  owner: "Can also manage API keys and members.",
  support: "Can view and replay deliveries for every tenant, but cannot see secrets.",
  admin: "Has full access to every tenant.",
};
