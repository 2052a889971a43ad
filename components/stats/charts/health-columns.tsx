import type { Column } from "@/components/patterns/data-table";
import { formatCount } from "@/components/patterns/format";
import type { Health } from "@/lib/contract/schemas/stats";
import { formatAge, formatLatency, formatShare, NO_VALUE } from "./format";
import { Sparkline } from "./sparkline";
import { CurrentStatus } from "@/components/stats/current-status";

const NUMBER_CELL = "text-right tabular-nums";
const NONE = <span className="text-muted">{NO_VALUE}</span>;

/** Shared by the tenant and endpoint tables. */
export const HEALTH_COLUMNS: Column<Health>[] = [
  { title: "Health", className: "w-26", cell: ({ state }) => <CurrentStatus status={state} /> },
  {
    title: "Success",
    className: `w-20 ${NUMBER_CELL}`,
    cell: ({ success_rate }) => (success_rate === null ? NONE : formatShare(success_rate)),
  },
  {
    title: "p95",
    className: `w-18 ${NUMBER_CELL} max-md:hidden`,
    cell: ({ latency_ms }) => (latency_ms ? formatLatency(latency_ms.p95) : NONE),
  },
  {
    title: "Backlog",
    className: `w-26 ${NUMBER_CELL} max-sm:hidden`,
    cell: ({ backlog, backlog_since }) =>
      backlog_since ? (
        <>
          {formatCount(backlog)}
          <span className="block text-xs text-muted">oldest {formatAge(backlog_since)}</span>
        </>
      ) : (
        NONE
      ),
  },
  {
    title: "Dead letters",
    className: `w-24 ${NUMBER_CELL} max-md:hidden`,
    cell: ({ dead_letters }) => (dead_letters > 0 ? formatCount(dead_letters) : NONE),
  },
  {
    title: "Traffic",
    className: `w-18 ${NUMBER_CELL} max-xl:hidden`,
    cell: ({ traffic_share }) => (traffic_share ? formatShare(traffic_share) : NONE),
  },
  { title: "Attempts", className: "w-40 pl-6 max-xl:hidden", cell: (row) => <Sparkline {...row} /> },
];
