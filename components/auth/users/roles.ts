import type { Role } from "@/lib/contract/permissions";

export const ROLE_NAMES: Record<Role, string> = {
  viewer: "Viewer",
  member: "Member",
  owner: "Owner",
  support: "Support",
  admin: "Admin",
};

export const ROLE_HINTS: Record<Role, string> = {
  viewer: "Reads logs, payloads and charts, but no secrets.",
  member: "Also manages endpoints and their secrets, and replays.",
  owner: "Also manages API keys and members.",
  support: "Reads and replays for every tenant, but sees no secrets.",
  admin: "Does everything, for every tenant.",
};
