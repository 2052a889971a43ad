import { clsx } from "clsx";
import type { ReactNode } from "react";
import { CARD } from "@/components/ui/card";

export function StatTiles({ tiles }: { tiles: Record<string, [value: ReactNode, caption: ReactNode]> }) {
  return (
    <dl className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {Object.entries(tiles).map(([name, [value, caption]]) => (
        <div key={name} className={clsx(CARD, "row-span-3 grid grid-rows-subgrid gap-0 px-4 py-3")}>
          <dt className="text-compact font-medium text-balance text-muted">{name}</dt>
          <dd className="my-0.5 text-2xl font-semibold tracking-tight tabular-nums">{value}</dd>
          <dd className="text-xs text-muted">{caption}</dd>
        </div>
      ))}
    </dl>
  );
}
