import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { ChoiceFilter } from "@/components/patterns/filter-bar";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import { useApiQuery } from "@/components/auth/session";
import { actionLabel } from "./action-label";

interface AuditFilterProps {
  field: "action" | "target_id" | "actor_id";
  label: string;
  value: string | undefined;
  /** The name of the selected value, if the page knows it. */
  name: string | undefined;
  onChange(value: string | undefined): void;
}

/** Offers the values of the whole audit log, which it loads when it is first opened. */
export function AuditFilter({ field, name, ...choice }: AuditFilterProps) {
  const [typed, setTyped] = useState<string>();
  const request = { tenant: useManagedTenant(), field, search: useDebounced(typed) || undefined };
  const { data } = useApiQuery(
    ["audit-log", "values", request],
    (api, { signal }) => api.auditLog.values(request, { signal }),
    { enabled: typed !== undefined, placeholderData: keepPreviousData },
  );
  const names = new Map(
    data?.data.map(({ value, name }) => [value, field === "action" ? actionLabel(value) : name]),
  );
  if (choice.value && name && !names.has(choice.value)) names.set(choice.value, name);
  return (
    <ChoiceFilter
      freeText
      options={[...names].map(([value, label]) => ({ value, label }))}
      onSearch={setTyped}
      {...choice}
    />
  );
}
