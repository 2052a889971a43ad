import { useQueryClient } from "@tanstack/react-query";
import { useApi, useApiQuery } from "@/components/auth/session";
import { causeLabel } from "@/components/deliveries/labels";
import { FormDialog } from "@/components/patterns/form-dialog";
import { pluralize } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { toast } from "@/components/ui/toast";
import type { Selection } from "@/lib/contract/schemas/selection";

export interface DismissScope {
  selection?: Selection;
  delivery_ids?: string[];
}

interface DismissDialogProps {
  scope: DismissScope;
  onDismissed(): void;
  onClose(): void;
}

const deadLetters = (count: number) => pluralize(count, "dead letter", "dead letters");

/** Counts first, then dismisses. Render it only while it is open. */
export function DismissDialog({ scope, onDismissed, onClose }: DismissDialogProps) {
  const [api, queries] = [useApi(), useQueryClient()];
  const count = useApiQuery(
    ["dead-letters", "dismiss", scope],
    (api, { signal }) => api.deadLetters.dismiss({ ...scope, dry_run: true }, { signal }),
    { gcTime: 0 },
  );
  const cause = scope.selection?.cause;

  async function dismiss() {
    const { total } = await api.deadLetters.dismiss(scope);
    toast.success(`Dismissed ${deadLetters(total)}.`);
    onDismissed();
    void queries.invalidateQueries();
  }

  return (
    <FormDialog
      title="Dismiss dead letters?"
      description="They leave this list without being sent. You can still find and replay each one under Deliveries."
      action="Dismiss"
      danger
      onSubmit={dismiss}
      onClose={onClose}
    >
      <Loaded query={count} skeleton="h-6">
        {({ total, complete }) => (
          <p role="status" className="font-medium tabular-nums">
            {deadLetters(total)}
            {cause && ` with the cause “${causeLabel(cause)}”`} will be dismissed.
            {!complete && " More match, so dismiss again afterward."}
          </p>
        )}
      </Loaded>
    </FormDialog>
  );
}
