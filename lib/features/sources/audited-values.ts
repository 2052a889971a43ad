import type { Vault } from "@/lib/platform/crypto/vault";
import type { Source } from "@/lib/platform/database/generated/client";
import { WithSecrets } from "@/lib/features/audit/changes";
import { decryptSettings, maskCredentials, settingsOfKind } from "./settings";

export const plainValues = ({ kind, map, createTenants }: Source) => ({
  kind,
  map,
  create_tenants: createTenants,
});

export function auditedValues(vault: Vault, source: Source): WithSecrets {
  const settings = decryptSettings(vault, source);
  return new WithSecrets(
    { ...plainValues(source), ...settings },
    { ...plainValues(source), ...maskCredentials(settingsOfKind(source.kind), settings) },
  );
}
