import { useState, type ReactNode } from "react";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { Form, SubmitButton } from "@/components/patterns/form";
import { pluralize } from "@/components/patterns/format";
import { Alert } from "@/components/ui/alert";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { errorText } from "@/components/ui/error-text";
import { toast } from "@/components/ui/toast";
import type { Selection } from "@/lib/contract/schemas/selection";
import type { Client } from "@/sdk";
import { randomKey } from "@/sdk/request";
import { BEGINNING, countDeliveries, SelectionDetails } from "./selection";

interface BulkAction {
  verb: string;
  /** The singular and the plural of what it acts on. */
  nouns: [string, string];
  description: ReactNode;
  danger?: boolean;
  send(api: Client, selection: Selection, dry_run: boolean): Promise<{ total: number; complete?: boolean }>;
  done: string;
}

const ACTIONS = {
  cancel: {
    verb: "Cancel",
    nouns: ["pending delivery", "pending deliveries"],
    description:
      "They will not be sent, unless you undo the cancellation. Later deliveries are not cancelled.",
    danger: true,
    send: (api, selection, dry_run) => api.cancellations.create({ selection, dry_run }),
    done: "Cancellation started",
  },
  replayCancelled: {
    verb: "Replay",
    nouns: ["cancelled delivery", "cancelled deliveries"],
    description:
      "This covers every cancelled delivery in the selection, whoever cancelled it, except those that were received or replayed. A hold that matches also stops the replays.",
    send: (api, selection, dry_run) =>
      api.replays.create({ since: BEGINNING, ...selection, include: ["cancelled"], dry_run }),
    done: "Replay started",
  },
  replayDeadLetters: {
    verb: "Replay",
    nouns: ["dead letter", "dead letters"],
    description:
      "Each event is sent again with its original ID. Dead letters that were replayed or dismissed, and those of disabled endpoints, are left out.",
    send: (api, selection, dry_run) => api.replays.create({ since: BEGINNING, ...selection, dry_run }),
    done: "Replay started",
  },
  dismiss: {
    verb: "Dismiss",
    nouns: ["dead letter", "dead letters"],
    description:
      "They leave each tenant's dead-letter queue, and bulk replays skip them. You can then replay them only by ID.",
    danger: true,
    // Each call dismisses the next part, so the calls must not share a key. Repeating one is harmless.
    send: (api, selection, dry_run) =>
      api.deadLetters.dismiss({ selection, dry_run }, { idempotencyKey: randomKey() }),
    done: "Dead letters dismissed",
  },
} satisfies Record<string, BulkAction>;

export type BulkActionName = keyof typeof ACTIONS;

/** Acting on every tenant at once is for admins only. */
export function useCanActOn({ tenant, endpoint_id }: Selection): boolean {
  return useCan((tenant ?? endpoint_id) ? "replay" : "administer");
}

interface BulkActionDialogProps {
  name: BulkActionName;
  selection: Selection;
  onClose(): void;
}

/** Counts with a dry run of the very request that it then sends. */
export function BulkActionDialog({ name, selection, onClose }: BulkActionDialogProps) {
  const { verb, nouns, description, danger, send, done }: BulkAction = ACTIONS[name];
  const api = useApi();
  const [finished, setFinished] = useState(0);
  const count = useApiQuery(["dry-run", name, selection], (api) => send(api, selection, true), { gcTime: 0 });
  const total = count.data?.total;
  const affected = `${count.data?.complete === false ? "over " : ""}${pluralize(total ?? 0, ...nouns)}`;

  async function run() {
    for (;;) {
      const { total, complete = true } = await send(api, selection, false);
      if (complete) break;
      setFinished((before) => before + total);
    }
    toast.success(done);
    onClose();
  }

  let status = `This will ${verb.toLowerCase()} ${affected}.`;
  if (finished > 0) status = `${countDeliveries(finished)} done so far. Keep this page open.`;
  else if (total === undefined) status = "Counting…";
  else if (total === 0) status = `There are no ${nouns[1]} to ${verb.toLowerCase()}.`;

  return (
    <Dialog title={`${verb} ${nouns[1]}?`} description={description} onClose={onClose}>
      <Form onSubmit={run}>
        <SelectionDetails selection={selection} />
        {count.error ? (
          <Alert
            tone="danger"
            role="alert"
            actions={<Button onClick={() => count.refetch()}>Try again</Button>}
          >
            {errorText(count.error)}
          </Alert>
        ) : (
          <Alert tone={total ? "warning" : "neutral"} role="status" title={status} />
        )}
        <DialogActions>
          {/* "Cancel" would read as the action itself. */}
          <Button onClick={onClose}>Go back</Button>
          <SubmitButton variant={danger ? "danger" : "primary"} disabled={!total}>
            {verb} {total ? affected : nouns[1]}
          </SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
