import type { Actor } from "@/lib/features/auth/actor";

/**
 * Who shares Idempotency-Keys. A portal link may be renewed between a request and its retry, so links share them if
 * they are for the same person and grant the same access: a stored response can hold a secret.
 */
export const idempotencyScopeOf = ({ type, id, tenant, role, isOperator, name }: Actor): string =>
  type === "portal_link" ? JSON.stringify([tenant!.id, role, isOperator, name]) : id;
