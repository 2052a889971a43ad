import { useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Form, SubmitButton } from "@/components/patterns/form";
import { useApi, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { toast } from "@/components/ui/toast";
import type { RequestOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { ActionBar, ACTION_BAR_SCROLL_MARGIN } from "./action-bar";

export const endpointKey = (id: string) => ["endpoint", id];

type Patch = Omit<RequestOf<typeof operations.endpoints.update>, "id">;

interface EditFormProps {
  id: string;
  isEdited: boolean;
  patch(): Patch | Promise<Patch>;
  /** Drops the edits that were saved, and keeps those made since. */
  markSaved(saved: EndpointResponse): void;
  discard(): void;
  children: ReactNode;
}

/** Patches an endpoint. The controls are disabled for a role without permission. */
export function EditForm({ id, isEdited, patch, markSaved, discard, children }: EditFormProps) {
  const api = useApi();
  const queries = useQueryClient();
  const canEdit = useCan("manage_endpoints");
  const [discards, setDiscards] = useState(0);

  async function save() {
    const saved = await api.endpoints.update({ id, ...(await patch()) });
    queries.setQueryData(endpointKey(id), saved);
    markSaved(saved);
    toast.success("Changes saved");
  }
  function reset() {
    discard();
    setDiscards(discards + 1);
  }

  return (
    <Form key={discards} onSubmit={save} unsaved={isEdited} className={ACTION_BAR_SCROLL_MARGIN}>
      <fieldset disabled={!canEdit} className="min-w-0 space-y-4">
        {children}
      </fieldset>
      <ActionBar pinned={isEdited}>
        {isEdited && (
          <Button variant="ghost" onClick={reset}>
            Discard
          </Button>
        )}
        {canEdit ? (
          <SubmitButton variant={isEdited ? "primary" : "secondary"}>Save changes</SubmitButton>
        ) : (
          <p className="text-compact text-muted">Your role has read-only access.</p>
        )}
      </ActionBar>
    </Form>
  );
}
