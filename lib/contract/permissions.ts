export const SCOPES = ["read", "manage", "publish", "metrics"] as const;
export type Scope = (typeof SCOPES)[number];

export interface Rule {
  scope: Scope;
  /** Closed to anybody who belongs to a tenant. */
  adminOnly?: true;
}

/** The one table that decides who may do what. */
export const PERMISSIONS = {
  read: { scope: "read" },
  publish: { scope: "publish" },
  broadcast: { scope: "publish", adminOnly: true },
  replay: { scope: "manage" },
  manage_endpoints: { scope: "manage" },
  manage_secrets: { scope: "manage" },
  manage_keys: { scope: "manage" },
  manage_tenant: { scope: "manage" },
  erase: { scope: "manage" },
  administer: { scope: "manage", adminOnly: true },
} as const satisfies Record<string, Rule>;

export type Permission = keyof typeof PERMISSIONS;
