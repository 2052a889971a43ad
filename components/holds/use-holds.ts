import { useApiQuery } from "@/components/auth/session";

/** The holds that are in place. Another admin can add or release one at any time. */
export const useHolds = (refreshMs: number) =>
  useApiQuery(["holds"], (api, { signal }) => api.holds.list({}, { signal }), { refetchInterval: refreshMs });
