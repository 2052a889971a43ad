import { RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { Copyable, DescriptionList } from "@/components/patterns/description-list";
import { formatBytes } from "@/components/patterns/format";
import { FormDialog } from "@/components/patterns/form-dialog";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useAction } from "@/components/patterns/use-action";
import { Alert } from "@/components/ui/alert";
import { Button } from "@/components/ui/button";
import { Sheet, type RowSheetProps } from "@/components/ui/sheet";
import { toast } from "@/components/ui/toast";
import type { RejectedMessage } from "@/lib/contract/schemas/sources/rejected-message";
import { REASON_LABELS } from "./labels";

interface RejectedMessageSheetProps extends RowSheetProps {
  /** The source's name. */
  name: string;
  id: string;
  /** Has the latest reason, but only the start of the body. */
  row: RejectedMessage | undefined;
}

export function RejectedMessageSheet({ name, id, row, navigation, onClose }: RejectedMessageSheetProps) {
  const [api, canManage] = [useApi(), useCan("manage_sources")];
  const [discarding, setDiscarding] = useState(false);
  // A body never changes, and may have 16 MiB.
  const query = useApiQuery(
    ["sources", name, "rejected", id],
    (api) => api.sources.getRejected({ name, id }),
    {
      staleTime: "static",
      gcTime: 0,
    },
  );
  const retry = useAction(
    () => api.sources.retryRejected({ name, id }).then(onClose),
    "Published the message.",
  );

  async function discard() {
    await api.sources.discardRejected({ name, id });
    toast.success("Discarded the message.");
    onClose();
  }

  return (
    <Sheet
      title="Rejected message"
      subtitle={<Copyable text={id} name="rejected message ID" />}
      navigation={navigation}
      onClose={onClose}
      actions={
        canManage &&
        query.data && (
          <>
            <Button icon={Trash2} onClick={() => setDiscarding(true)}>
              Discard
            </Button>
            <Button
              variant="primary"
              icon={RotateCw}
              pending={retry.isPending}
              onClick={() => retry.mutate()}
            >
              Retry
            </Button>
          </>
        )
      }
    >
      <Loaded query={query}>
        {(whole) => (
          <>
            <Summary {...(row ?? whole)} />
            <Content {...whole} />
          </>
        )}
      </Loaded>
      {discarding && (
        <FormDialog
          danger
          title="Discard this message?"
          description="It will never become an event. This cannot be undone."
          action="Discard message"
          onSubmit={discard}
          onClose={() => setDiscarding(false)}
        />
      )}
    </Sheet>
  );
}

function Summary({ reason, detail, tenant, message_id, size_bytes, created_at }: RejectedMessage) {
  return (
    <>
      <Alert tone="danger" title={REASON_LABELS[reason]}>
        {detail}
      </Alert>
      <DescriptionList
        items={{
          Tenant: tenant,
          Rejected: <Time value={created_at} />,
          "ID in the source": <Copyable text={message_id} name="ID in the source" />,
          Size: formatBytes(size_bytes),
        }}
      />
    </>
  );
}

function Content({ headers, body, body_encoding, body_truncated }: RejectedMessage) {
  const label = `${body_truncated ? "Start of the body" : "Body"}${body_encoding === "base64" ? " (Base64)" : ""}`;
  return (
    <>
      {Object.keys(headers).length > 0 && <JsonViewer label="Headers" text={JSON.stringify(headers)} />}
      <JsonViewer label={label} text={body} />
    </>
  );
}
