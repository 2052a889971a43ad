import { ChevronRight, CircleCheck } from "lucide-react";
import { useState } from "react";
import { causeLabel } from "@/components/deliveries/labels";
import { formatCount } from "@/components/patterns/format";
import { Button } from "@/components/ui/button";
import type { StatsResponse } from "@/lib/contract/schemas/stats";
import { formatShare } from "./format";

const MAX_VISIBLE = 6;

export function ErrorCauses({
  errors,
  onSelect,
}: Pick<StatsResponse, "errors"> & { onSelect?(cause: string): void }) {
  const [showsAll, setShowsAll] = useState(false);
  if (errors.length === 0) {
    return (
      <p className="flex items-center gap-2 text-compact text-muted">
        <CircleCheck className="size-4 text-success" />
        No failed attempts in this period.
      </p>
    );
  }
  const total = errors.reduce((sum, { count }) => sum + count, 0);
  const Row = onSelect ? "button" : "div";
  return (
    <div className="-mx-2">
      <ul>
        {errors.slice(0, showsAll ? undefined : MAX_VISIBLE).map(({ cause, count }) => (
          <li key={cause}>
            <Row
              onClick={onSelect && (() => onSelect(cause))}
              className="flex h-9 w-full items-center gap-3 rounded-md px-2 text-left text-compact tabular-nums enabled:hover:bg-fill"
            >
              <span className="truncate font-medium max-sm:flex-1 sm:w-48">{causeLabel(cause)}</span>{" "}
              <span className="h-2 flex-1 rounded-full bg-fill max-sm:hidden">
                <span
                  style={{ width: `${(100 * count) / total}%` }}
                  className="block h-full min-w-2 rounded-full bg-chart-bad"
                />
              </span>
              <span className="min-w-14 text-right font-medium">{formatCount(count)}</span>{" "}
              <span className="w-12 text-right text-muted">{formatShare(count / total)}</span>
              {onSelect && <ChevronRight className="size-4 shrink-0 text-muted" />}
            </Row>
          </li>
        ))}
      </ul>
      {errors.length > MAX_VISIBLE && (
        <Button variant="ghost" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${errors.length} causes`}
        </Button>
      )}
    </div>
  );
}
