import { formatDuration } from "@/components/patterns/format";

const CELL = "px-4 py-1.5";

export function RetrySchedule({ delaysMs }: { delaysMs: number[] }) {
  const elapsedMs = (index: number) => delaysMs.slice(0, index + 1).reduce((sum, delay) => sum + delay);
  return (
    <div className="overflow-hidden rounded-lg border">
      <table aria-label="Retry schedule" className="w-full text-left text-compact tabular-nums">
        <thead className="border-b bg-surface text-xs text-muted">
          <tr>
            {["Retry", "Delay", "Since the first attempt"].map((title) => (
              <th key={title} className="px-4 py-3 font-medium">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {delaysMs.map((delay, index) => (
            <tr key={index}>
              <td className={CELL}>{index + 1}</td>
              <td className={CELL}>{formatDuration(delay)}</td>
              <td className={CELL}>{formatDuration(elapsedMs(index))}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
