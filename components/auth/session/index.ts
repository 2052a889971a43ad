import {
  useQuery,
  type QueryFunctionContext,
  type QueryKey,
  type UseQueryOptions,
} from "@tanstack/react-query";
import { createContext, use } from "react";
import { withIdempotencyKeys } from "@/components/patterns/idempotency-keys";
import type { Permission } from "@/lib/contract/permissions";
import type { Client } from "@/sdk";

type Me = Awaited<ReturnType<Client["me"]["get"]>>;

export const SessionContext = createContext<{ api: Client; me: Me } | undefined>(undefined);

/** The SDK client for the current user. These hooks work anywhere below /portal and /admin. */
export const useApi = () => withIdempotencyKeys(use(SessionContext)!.api);

export const useMe = () => use(SessionContext)!.me;

export const useCan = (permission: Permission) => useMe().permissions.includes(permission);

export type LoadData<Data> = (api: Client, context: QueryFunctionContext) => Promise<Data>;

export function useApiQuery<Data>(
  queryKey: QueryKey,
  load: LoadData<Data>,
  options?: Omit<UseQueryOptions<Data>, "queryKey" | "queryFn">,
) {
  const { api } = use(SessionContext)!;
  return useQuery({ queryKey, queryFn: (context) => load(api, context), ...options });
}
