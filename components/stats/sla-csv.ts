import { csvHeader, csvLine } from "@/lib/contract/csv";
import { slaRow, type SlaRow } from "@/lib/contract/schemas/sla";

const PLAIN = slaRow
  .omit({ time_to_deliver_ms: true, latency_ms: true, missed_by_suspension: true })
  .keyof().options;

export const slaCsv = (rows: SlaRow[]) =>
  csvHeader([...PLAIN, "time_to_deliver_p95_ms", "latency_p95_ms", "missed_by_suspension"]) +
  rows
    .map((row) =>
      csvLine([
        ...PLAIN.map((name) => row[name]),
        row.time_to_deliver_ms?.p95,
        row.latency_ms?.p95,
        row.missed_by_suspension,
      ]),
    )
    .join("");
