import { useEffect, useReducer } from "react";
import { Tooltip } from "@/components/ui/tooltip";
import { formatRelative, formatTime } from "./format";

/** With `relative`, "5 min ago". Either way, hovering shows local time, UTC and Unix time. */
export function Time({ value, relative }: { value: string; relative?: boolean }) {
  return (
    <Tooltip content={<TimeFormats value={value} />}>
      <time dateTime={value} className="whitespace-nowrap tabular-nums">
        {relative ? <Relative timeMs={Date.parse(value)} /> : formatTime(value)}
      </time>
    </Tooltip>
  );
}

function Relative({ timeMs }: { timeMs: number }) {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setTimeout(tick, Math.abs(timeMs - Date.now()) < 90_000 ? 1000 : 20_000);
    return () => clearTimeout(timer);
  });
  return formatRelative(timeMs, Date.now());
}

function TimeFormats({ value }: { value: string }) {
  const date = new Date(value);
  const formats = {
    Local: date.toLocaleString("en", { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" }),
    UTC: date.toISOString(),
    Unix: Math.floor(date.getTime() / 1000),
  };
  return (
    <dl className="space-y-1">
      {Object.entries(formats).map(([name, text]) => (
        <div key={name} className="flex gap-3">
          <dt className="w-9 text-muted">{name}</dt>
          <dd className="tabular-nums">{text}</dd>
        </div>
      ))}
    </dl>
  );
}
