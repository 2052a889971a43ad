import { OctagonPause, Pause } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { describeSelection, INCIDENTS_PATH, selectsEverything } from "@/components/incidents/selection";
import { formatCount } from "@/components/patterns/format";
import { Time } from "@/components/patterns/time";
import { Alert } from "@/components/ui/alert";
import { buttonClass } from "@/components/ui/button";
import { useHolds } from "./use-holds";

const REFRESH_MS = 10_000;

export function HoldsBanner() {
  const holds = useHolds(REFRESH_MS).data?.data ?? [];
  const onIncidents = usePathname() === INCIDENTS_PATH;
  const pause = holds.findLast(({ selection }) => selectsEverything(selection));
  // The oldest hold is the likeliest to have been forgotten.
  const shown = pause ?? holds.at(-1);
  if (!shown) return null;

  const count = holds.length === 1 ? "A hold is" : `${formatCount(holds.length)} holds are`;
  const link = (
    <Link href={INCIDENTS_PATH} prefetch={false} className={buttonClass("secondary")}>
      View holds
    </Link>
  );
  return (
    <section aria-label="Holds banner" className="pt-4">
      <Alert
        tone={pause ? "danger" : "warning"}
        icon={pause ? OctagonPause : Pause}
        title={
          <span role="status">
            {pause ? "All sending is paused, for every tenant" : `${count} stopping some deliveries`}
          </span>
        }
        actions={!onIncidents && link}
      >
        {!onIncidents && (
          <>
            {!pause && (
              <p>
                {holds.length > 1 && "Oldest: "}
                {describeSelection(shown.selection)}
              </p>
            )}
            <p className="line-clamp-2">
              {shown.created_by}, <Time value={shown.created_at} relative />: {shown.reason}
            </p>
          </>
        )}
      </Alert>
    </section>
  );
}
