import { clsx } from "clsx";
import { formatDuration } from "@/components/patterns/format";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";

/** Omits the phases that a reused connection skips. */
export function AttemptTiming({
  attempt: { timing, duration_ms, http_status, error_type },
}: {
  attempt: AttemptResponse;
}) {
  const measured = Object.entries({
    "DNS lookup": timing.dns_ms,
    "TCP connection": timing.connect_ms,
    "TLS handshake": timing.tls_ms,
    "Time to first byte": timing.first_byte_ms,
  }).filter((phase): phase is [string, number] => phase[1] !== undefined);
  const sumOf = (phases: [string, number][]) => phases.reduce((sum, [, ms]) => sum + ms, 0);
  const failed = http_status === null && error_type !== null;
  const rest = Math.max(duration_ms - sumOf(measured), 0);
  const phases: [string, number][] = [
    ...measured,
    [failed ? "Time to failure" : http_status === null ? "Time to acknowledge" : "Data transfer", rest],
  ];
  const share = (ms: number) => `${(100 * ms) / (sumOf(phases) || 1)}%`;

  return (
    <dl className="grid grid-cols-[auto_1fr_auto] items-center gap-x-4 gap-y-2.5 text-compact">
      {phases.map(([name, ms], index) => (
        <div key={name} className="contents">
          <dt className="text-muted">{name}</dt>
          <dd aria-hidden className="h-2 overflow-hidden rounded-full bg-fill">
            <div
              style={{ marginLeft: share(sumOf(phases.slice(0, index))), width: share(ms) }}
              className={clsx(
                "h-full min-w-0.5 rounded-full",
                failed && index === measured.length ? "bg-danger" : "bg-accent",
              )}
            />
          </dd>
          <dd className="text-right tabular-nums">{formatDuration(ms)}</dd>
        </div>
      ))}
    </dl>
  );
}
