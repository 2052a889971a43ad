import { useApiQuery } from "@/components/auth/session";
import type { Selection } from "@/lib/contract/schemas/selection";
import type { Client } from "@/sdk";
import { selectsEverything } from "./selection";

export type Summary = Awaited<ReturnType<Client["selections"]["summary"]>>;

export const SUMMARY_KEY = "selection-summary";

const REFRESH_MS = 5000;
/** An incomplete count has scanned as many rows as the server allows. */
const INCOMPLETE_REFRESH_MS = 30_000;

/** Unlike a list, it keeps no old data while a new selection loads: counts must never stand beside another selection. */
export const useSummary = (selection: Selection) =>
  useApiQuery([SUMMARY_KEY, selection], (api, { signal }) => api.selections.summary(selection, { signal }), {
    enabled: !selectsEverything(selection),
    gcTime: 0,
    refetchInterval: ({ state }) => state.data && (state.data.complete ? REFRESH_MS : INCOMPLETE_REFRESH_MS),
  });
