import { formatSeriesValue, type Series } from "./series";

export function Swatch({ series: { color, dashes } }: { series: Pick<Series, "color" | "dashes"> }) {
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

interface LegendProps<Data> {
  series: Series<Data>[];
  totals: Data | undefined;
  /** Called for a series that has `filters`. */
  onSelect?: ((filters: Record<string, string>) => void) | undefined;
}

export function Legend<Data>({ series, totals, onSelect }: LegendProps<Data>) {
  return (
    <ul className="-mx-1.5 flex flex-wrap gap-x-1 text-xs">
      {series.map((each) => {
        const { name, filters } = each;
        const onClick = onSelect && filters && (() => onSelect(filters));
        const Item = onClick ? "button" : "span";
        return (
          <li key={name}>
            <Item
              onClick={onClick}
              className="flex h-6 items-center gap-1.5 rounded-md px-1.5 enabled:hover:bg-fill"
            >
              <Swatch series={each} />
              <span className="text-muted">{name}</span>{" "}
              {totals && <span className="font-medium tabular-nums">{formatSeriesValue(each, totals)}</span>}
            </Item>
          </li>
        );
      })}
    </ul>
  );
}
