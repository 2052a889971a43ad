import { createContext, use, useState } from "react";
import { useApiQuery } from "@/components/auth/session";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { PUSH_ONLY } from "@/lib/contract/push-only";
import { configPatch, configValues } from "./config-values";
import { headersPatch, type HeaderRow } from "./header-rows";
import { securityPatch, securityValues } from "./security-values";

const VERIFICATIONS = { false: false, true: true, post: "post", handshake: "handshake" } as const;

export function useDefaults() {
  return useApiQuery(["endpoint-defaults"], (api) => api.endpoints.defaults());
}

function valuesOf(defaults: DeliveryConfig, endpoint?: EndpointResponse) {
  return {
    kind: endpoint?.kind ?? "push",
    url: endpoint?.url ?? endpoint?.push_url ?? "",
    description: endpoint?.description ?? "",
    verify_url: String(endpoint?.verify_url ?? false),
    ...configValues(endpoint?.config ?? defaults, defaults),
    ...securityValues(endpoint),
  };
}

const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : undefined);

/** Drops edits to the controls that are hidden for a pull endpoint. */
function forKind<Patch extends { config: object }>(kind: string, patch: Patch): Patch {
  if (kind !== "pull") return patch;
  const config = Object.fromEntries(Object.entries(patch.config).filter(([key]) => !PUSH_ONLY.includes(key)));
  return { ...patch, url: undefined, verify_url: undefined, config };
}

export type Values = ReturnType<typeof valuesOf>;

/** Only the edits are kept in state, so that unedited fields reflect changes saved by other users. */
export function useDraftState(defaults: DeliveryConfig, endpoint?: EndpointResponse) {
  const [edits, setEdits] = useState<Partial<Values>>({});
  const [headerEdits, setHeaderEdits] = useState<{ rows: HeaderRow[]; storedNames: string[] }>();
  const saved = valuesOf(defaults, endpoint);
  const values = { ...saved, ...edits };
  const storedNames = headerEdits?.storedNames ?? Object.keys(endpoint?.config.headers ?? {});
  const headers =
    headerEdits?.rows ?? storedNames.map((name, key) => ({ key, name, value: "", stored: true }));
  const changed = (name: keyof Values) => values[name] !== saved[name];

  return {
    defaults,
    defaultValues: valuesOf(defaults),
    values,
    headers,
    isEdited: headerEdits !== undefined || (Object.keys(edits) as (keyof Values)[]).some(changed),
    isPull: values.kind === "pull",
    switchesKind: endpoint !== undefined && changed("kind"),
    /** Stored header values and the password must then be re-entered. */
    changesOrigin: saved.url !== "" && originOf(values.url) !== originOf(saved.url),
    setHeaders: (rows: HeaderRow[]) => setHeaderEdits({ rows, storedNames }),
    control: (name: keyof Values) => ({
      value: values[name],
      onChange: ({ target }: { target: { value: string } }) => setEdits({ ...edits, [name]: target.value }),
    }),
    discard() {
      setEdits({});
      setHeaderEdits(undefined);
    },
    patch: () =>
      forKind(values.kind, {
        ...(changed("kind") && { kind: values.kind }),
        ...(changed("url") && { url: values.url }),
        ...(changed("description") && { description: values.description }),
        ...(changed("verify_url") && {
          verify_url: VERIFICATIONS[values.verify_url as keyof typeof VERIFICATIONS],
        }),
        config: {
          ...configPatch(values, saved, defaults),
          ...securityPatch(values, saved),
          ...(headerEdits && { headers: headersPatch(headers, storedNames) }),
        },
      }),
  };
}

export type Draft = ReturnType<typeof useDraftState>;

export const DraftContext = createContext<Draft | undefined>(undefined);

export const useDraft = () => use(DraftContext)!;
