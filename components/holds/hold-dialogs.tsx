import { useApi, useApiQuery } from "@/components/auth/session";
import { countDeliveries, SelectionDetails, selectsEverything } from "@/components/incidents/selection";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { pluralize } from "@/components/patterns/format";
import { Alert } from "@/components/ui/alert";
import { Input } from "@/components/ui/input";
import type { Hold } from "@/lib/contract/schemas/hold";
import type { PendingSelection } from "@/lib/contract/schemas/selection";

function ReasonField() {
  return (
    <Field name="reason" label="Reason" hint="Other admins see the reason. Tenants do not.">
      <Input autoComplete="off" />
    </Field>
  );
}

interface HoldDialogProps {
  selection: PendingSelection;
  /** Undefined until they are counted. A hold is urgent and can be released, so it does not wait for the count. */
  pending: number | undefined;
  onClose(): void;
}

export function HoldDialog({ selection, pending, onClose }: HoldDialogProps) {
  const api = useApi();
  const holdsLater = !selection.until || Date.parse(selection.until) > Date.now();
  const stopsAllNew = holdsLater && selectsEverything({ ...selection, since: undefined, until: undefined });
  const now =
    pending === undefined
      ? "the pending deliveries"
      : pluralize(pending, "pending delivery", "pending deliveries");
  return (
    <FormDialog
      title="Hold these deliveries?"
      description="They wait until you release the hold, and use no retries. Publishing continues."
      action="Hold deliveries"
      danger={stopsAllNew}
      onSubmit={({ reason = "" }) => api.holds.create({ selection, reason })}
      onClose={onClose}
    >
      <SelectionDetails selection={selection} />
      <Alert tone={stopsAllNew ? "danger" : "accent"} title={`This will hold ${now}.`}>
        {stopsAllNew
          ? "It also stops every new delivery of every tenant, because only a time is selected."
          : holdsLater
            ? "It also stops later deliveries that match."
            : "Later deliveries will still be sent, because the selection has an end time."}
      </Alert>
      <ReasonField />
    </FormDialog>
  );
}

export function PauseAllDialog({ onClose }: { onClose(): void }) {
  const api = useApi();
  return (
    <FormDialog
      title="Pause all sending?"
      description="Publishing continues. Deliveries wait until you resume sending, and use no retries."
      action="Pause all sending"
      danger
      onSubmit={({ reason = "" }) => api.holds.create({ selection: {}, reason })}
      onClose={onClose}
    >
      <Alert tone="danger" title="No tenant will receive any event.">
        This ignores the selection on the page. To stop only some events, select them and choose Hold.
      </Alert>
      <ReasonField />
    </FormDialog>
  );
}

interface ReleaseDialogProps {
  hold: Hold;
  isCancelling: boolean;
  onReleased(): void;
  onClose(): void;
}

export function ReleaseDialog({ hold, isCancelling, onReleased, onClose }: ReleaseDialogProps) {
  const api = useApi();
  const { selection } = hold;
  const pausesAll = selectsEverything(selection);
  const action = pausesAll ? "Resume sending" : "Release hold";
  // The hold's own count is cached, so it may predate a cancellation. A dry run needs a selection.
  const fresh = useApiQuery(
    ["dry-run", "release", hold.id, isCancelling],
    (api, { signal }) => api.cancellations.create({ selection, dry_run: true }, { signal }),
    { enabled: !pausesAll, gcTime: 0 },
  );
  const held = fresh.isLoading ? undefined : (fresh.data?.total ?? hold.held);
  const outcome = held ? `${countDeliveries(held)} will be sent.` : "No deliveries are waiting.";
  return (
    <FormDialog
      title={`${action}?`}
      description={`Reason for the hold: ${hold.reason}`}
      action={action}
      onSubmit={() => api.holds.release({ id: hold.id }).then(onReleased)}
      onClose={onClose}
    >
      <SelectionDetails selection={selection} />
      {isCancelling && (
        <Alert tone="warning" role="status" title="A cancellation is still running.">
          Wait until it is done.
        </Alert>
      )}
      <Alert
        tone={held ? "warning" : "neutral"}
        role="status"
        title={held === undefined ? "Counting…" : outcome}
      >
        Later deliveries are sent as usual. A delivery that matches another hold stays held.
      </Alert>
    </FormDialog>
  );
}
