import { Play } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/components/auth/session";
import { countDeliveries, describeSelection, selectsEverything } from "@/components/incidents/selection";
import { Time } from "@/components/patterns/time";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { toast } from "@/components/ui/toast";
import type { Hold } from "@/lib/contract/schemas/hold";
import type { Selection } from "@/lib/contract/schemas/selection";
import { ReleaseDialog } from "./hold-dialogs";

interface ActiveHoldsProps {
  holds: Hold[];
  isCancelling: boolean;
  onSelect(selection: Selection): void;
}

export function ActiveHolds({ holds, ...shared }: ActiveHoldsProps) {
  if (holds.length === 0) return null;
  return (
    <Card title="Active holds">
      <ul aria-label="Active holds" className="space-y-4">
        {holds.map((hold) => (
          <ActiveHold key={hold.id} hold={hold} {...shared} />
        ))}
      </ul>
    </Card>
  );
}

function ActiveHold({ hold, isCancelling, onSelect }: Omit<ActiveHoldsProps, "holds"> & { hold: Hold }) {
  const [releasing, setReleasing] = useState(false);
  const canRelease = useCan("administer");
  const pausesAll = selectsEverything(hold.selection);
  const select = () => onSelect(pausesAll ? { since: hold.created_at } : hold.selection);
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 border-t pt-4">
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
        <p className="font-medium">{pausesAll ? "All sending" : describeSelection(hold.selection)}</p>
        <p className="text-compact">{hold.reason}</p>
        <p className="text-compact text-muted">
          {countDeliveries(hold.held)} held · {hold.created_by}, <Time value={hold.created_at} relative />
        </p>
      </div>
      <div className="flex gap-2">
        {!pausesAll && <Button onClick={select}>Select deliveries</Button>}
        {canRelease && (
          <Button icon={Play} onClick={() => setReleasing(true)}>
            {pausesAll ? "Resume sending" : "Release"}
          </Button>
        )}
      </div>
      {releasing && (
        <ReleaseDialog
          hold={hold}
          isCancelling={isCancelling}
          onReleased={() => {
            toast.success("Hold released");
            // The selection's counts show how far the release has come.
            select();
          }}
          onClose={() => setReleasing(false)}
        />
      )}
    </li>
  );
}
