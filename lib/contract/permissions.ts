export const SCOPES = ["read", "manage", "publish", "metrics", "pull"] as const;
export type Scope = (typeof SCOPES)[number];

export const TENANT_ROLES = ["viewer", "member", "owner"] as const;
export const ADMIN_ROLES = ["support", "admin"] as const;
export const ROLES = [...TENANT_ROLES, ...ADMIN_ROLES] as const;
export type Role = (typeof ROLES)[number];

export const isAdminRole = (role: Role) => ADMIN_ROLES.some((each) => each === role);

export const ROLE_SCOPES: Record<Role, readonly Scope[]> = {
  viewer: ["read"],
  member: ["read", "manage"],
  owner: ["read", "manage"],
  support: ["read"],
  admin: ["read", "manage", "publish", "metrics"],
};

export interface PermissionRule {
  /** Null allows any authenticated caller. */
  scope: Scope | null;
  /** An alternative to `scope`. */
  orScope?: Scope;
  /** Needed as well as `scope`. */
  andScope?: Scope;
  /** Denied to callers that belong to a tenant. */
  adminOnly?: true;
  /** Gives other people access, so it is denied to the role "member" and to portal links. */
  grantsAccess?: true;
  /** Allowed for the role "support", which lacks the scope. */
  support?: true;
}

/** The one table that decides who may do what. */
export const PERMISSIONS = {
  identify: { scope: null },
  read: { scope: "read" },
  monitor: { scope: "read", adminOnly: true },
  scrape: { scope: "metrics", adminOnly: true },
  publish: { scope: "publish" },
  broadcast: { scope: "publish", adminOnly: true },
  pull: { scope: "pull", orScope: "manage" },
  replay: { scope: "manage", support: true },
  manage_endpoints: { scope: "manage" },
  manage_secrets: { scope: "manage" },
  manage_keys: { scope: "manage", grantsAccess: true },
  /** A pull key can do less than its creator, and ends with its endpoint. */
  manage_pull_keys: { scope: "manage" },
  manage_members: { scope: "manage", grantsAccess: true },
  open_portal: { scope: "manage", grantsAccess: true, support: true },
  manage_tenant: { scope: "manage" },
  erase: { scope: "manage" },
  administer: { scope: "manage", adminOnly: true },
  manage_sources: { scope: "manage", andScope: "publish", adminOnly: true },
} as const satisfies Record<string, PermissionRule>;

export type Permission = keyof typeof PERMISSIONS;

/** The request header in which a page names the user that it was opened for. */
export const USER_HEADER = "hookhaul-user";

export const ACTOR_TYPES = ["api_key", "user", "portal_link"] as const;

export interface Principal {
  type: (typeof ACTOR_TYPES)[number];
  /** Null for a key. */
  role: Role | null;
  scopes: readonly Scope[];
  /** Null for an admin, who can access every tenant. */
  tenant: object | null;
}

export function hasPermission({ type, role, scopes, tenant }: Principal, permission: Permission): boolean {
  const rule: PermissionRule = PERMISSIONS[permission];
  if (rule.adminOnly && tenant) return false;
  if (rule.grantsAccess && (role === "member" || type === "portal_link")) return false;
  if (rule.andScope && !scopes.includes(rule.andScope)) return false;
  if (rule.support && role === "support") return true;
  return (
    rule.scope === null || scopes.includes(rule.scope) || (!!rule.orScope && scopes.includes(rule.orScope))
  );
}

export const permissionsOf = (principal: Principal): Permission[] =>
  (Object.keys(PERMISSIONS) as Permission[]).filter((permission) => hasPermission(principal, permission));
