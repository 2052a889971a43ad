import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";

/** Omits items whose value is null, undefined or false. */
export function DescriptionList({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-6 gap-y-2 text-compact sm:grid-cols-[8rem_minmax(0,1fr)]">
      {Object.entries(items)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** An id or a key, with a button that copies it. */
export function Copyable({ text, name }: { text: string; name: string }) {
  return (
    <span className="inline-flex max-w-full items-center gap-0.5 [&>button]:-my-1.5 [&>button>svg]:size-3.5">
      <code className="truncate text-xs">{text}</code>
      <CopyButton text={text} label={`Copy ${name}`} />
    </span>
  );
}
