import type { Figures } from "@/lib/contract/schemas/stats";
import { formatSeriesValue, type Series } from "./series";

export function Swatch({ series: { color, dashes } }: { series: Series }) {
  return (
    <svg aria-hidden width={dashes ? 16 : 10} height={10} className="shrink-0">
      {dashes ? (
        <path d="M1 5h14" stroke={color} strokeWidth={2} strokeDasharray={dashes} strokeLinecap="round" />
      ) : (
        <rect width={10} height={10} rx={2.5} fill={color} />
      )}
    </svg>
  );
}

interface LegendProps<Each> {
  series: Each[];
  totals: Figures;
  onSelect?(series: Each): void;
}

export function Legend<Each extends Series>({ series, totals, onSelect }: LegendProps<Each>) {
  const Item = onSelect ? "button" : "span";
  return (
    <ul className="-mx-1.5 flex flex-wrap gap-x-1 text-xs">
      {series.map((each) => (
        <li key={each.name}>
          <Item
            onClick={onSelect && (() => onSelect(each))}
            className="flex h-6 items-center gap-1.5 rounded-md px-1.5 enabled:hover:bg-fill"
          >
            <Swatch series={each} />
            <span className="text-muted">{each.name}</span>{" "}
            <span className="font-medium tabular-nums">{formatSeriesValue(each, totals)}</span>
          </Item>
        </li>
      ))}
    </ul>
  );
}
