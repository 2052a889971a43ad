import { clsx } from "clsx";
import { ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import Link from "next/link";
import type { MouseEvent, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CARD } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/skeleton";
import { EmptyState, ErrorState, type EmptyStateProps } from "./empty-state";
import { Time } from "./time";
import type { List } from "./use-paged-list";

export interface Column<Row> {
  title: string;
  /** Shown in place of the title. `null` for a column of buttons. */
  header?: ReactNode;
  cell(row: Row): ReactNode;
  /** For header and cells alike: a width ("w-32"; the others share the rest), "text-right", "max-md:hidden". */
  className?: string;
  /** Holds the row's link or button. The first column, by default. */
  primary?: boolean;
}

export const createdAtColumn = <Row extends { created_at: string }>(
  title: string,
  className: string,
  { relative = false } = {},
): Column<Row> => ({
  title,
  className,
  cell: ({ created_at }) => <Time value={created_at} relative={relative} />,
});

export const numberColumn = <Row,>(
  title: string,
  className: string,
  cell: Column<Row>["cell"],
): Column<Row> => ({
  title,
  className: `text-right tabular-nums ${className}`,
  cell,
});

interface DataTableProps<Row> {
  label: string;
  columns: Column<Row>[];
  list: List<Row>;
  /** Omit for a list that always has rows. */
  empty?: EmptyStateProps;
  /** Pass only while a filter is set, so that an empty list shows "No results". */
  onClearFilters?: (() => void) | false;
  /** A row leads to a page (`href`), or opens something (`onOpen`), or neither. */
  href?(row: Row): string;
  onOpen?(row: Row): void;
  openId?: string;
}

const CELL = "px-2 first:pl-4 last:pr-4";
const SKELETON_WIDTHS = ["w-3/5", "w-4/5", "w-1/2", "w-2/3", "w-2/5"];

export function DataTable<Row extends { id: string }>(props: DataTableProps<Row>) {
  const { label, columns, list, empty, onClearFilters } = props;
  const { rows, error, retry = () => {} } = list;
  const loading = !error && (!rows || (rows.length === 0 && list.outdated));

  if (!loading && !rows?.length) {
    return (
      <div data-list className={CARD}>
        {error ? <ErrorState error={error} retry={retry} /> : <NoRows {...{ list, empty, onClearFilters }} />}
        <Pager list={list} />
      </div>
    );
  }
  return (
    <div data-list className={clsx(CARD, "overflow-clip")}>
      <table
        aria-label={label}
        aria-busy={loading || list.outdated}
        className="w-full table-fixed text-left text-compact"
      >
        <thead className="bg-surface text-xs text-muted">
          <tr>
            {columns.map(({ title, header = title, className }) => (
              <th key={title} scope="col" className={clsx(CELL, "h-9 truncate font-medium", className)}>
                {header ?? <span className="sr-only">{title}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className={clsx("transition-opacity", list.outdated && "opacity-60 delay-200")}>
          {loading
            ? SKELETON_WIDTHS.map((width) => (
                <tr key={width} className="border-t">
                  {columns.map(({ title, className }) => (
                    <td key={title} className={clsx(CELL, "h-11", className)}>
                      <Skeleton className={clsx("inline-block h-3", width)} />
                    </td>
                  ))}
                </tr>
              ))
            : rows!.map((row) => <TableRow key={row.id} row={row} {...props} />)}
        </tbody>
      </table>
      <Pager list={list} />
    </div>
  );
}

export function TitleCell({ title, children }: { title: string; children: ReactNode }) {
  return (
    <>
      <span className="font-medium">{title}</span>
      <span className="block truncate text-xs text-muted">{children}</span>
    </>
  );
}

function NoRows({
  list,
  empty,
  onClearFilters,
}: Pick<DataTableProps<unknown>, "list" | "empty" | "onClearFilters">) {
  if (list.previousPage)
    return (
      <EmptyState icon={SearchX} title="No more results" detail="You have reached the end of the list." />
    );
  if (!onClearFilters) return empty && <EmptyState {...empty} />;
  return (
    <EmptyState icon={SearchX} title="No results" detail="Try a different search, or remove some filters.">
      <Button onClick={onClearFilters}>Clear filters</Button>
    </EmptyState>
  );
}

function TableRow<Row extends { id: string }>({
  row,
  columns,
  href,
  onOpen,
  openId,
  list,
}: DataTableProps<Row> & { row: Row }) {
  const primary = columns.find((column) => column.primary) ?? columns[0];
  const removed = list.isRemoved?.(row);
  const opener = { "data-opens-row": true, className: "block w-full truncate rounded-xs text-left" };
  const contentOf = (column: Column<Row>) => {
    if (removed && column.header === null) return <span className="text-muted">Removed</span>;
    const content = column.cell(row);
    if (column !== primary) return content;
    if (href)
      return (
        <Link href={href(row)} prefetch={false} {...opener}>
          {content}
        </Link>
      );
    if (onOpen)
      return (
        <button type="button" onClick={() => onOpen(row)} {...opener}>
          {content}
        </button>
      );
    return content;
  };
  return (
    <tr
      onClick={clickRowOpener}
      className={clsx(
        "group/row border-t transition-colors",
        removed && "text-muted line-through",
        (href ?? onOpen) && "cursor-pointer",
        row.id === openId ? "bg-accent-soft" : "hover:bg-surface",
      )}
    >
      {columns.map((column) => (
        <td key={column.title} className={clsx(CELL, "h-11 truncate py-1.5", column.className)}>
          {contentOf(column)}
        </td>
      ))}
    </tr>
  );
}

function clickRowOpener({ target, currentTarget: row }: MouseEvent) {
  const clicked = target as Element;
  // React also bubbles clicks from a cell's menu or dialog, which lie outside the row.
  if (!row.contains(clicked) || clicked.closest("a, button, label") || getSelection()?.toString()) return;
  const opener = row.querySelector<HTMLElement>("[data-opens-row]");
  opener?.focus();
  opener?.click();
}

function Pager({ list: { previousPage, previousIsFirst, nextPage, outdated } }: { list: List<unknown> }) {
  if (!previousPage && !nextPage) return null;
  const turnTo = (page: (() => void) | undefined) => (event: MouseEvent) => {
    if (outdated) return;
    page?.();
    event.currentTarget.closest("[data-list]")!.querySelector("thead")?.scrollIntoView({ block: "nearest" });
  };
  // Unlike `disabled`, this keeps the focus while the next rows load.
  const shared = { "aria-disabled": outdated || undefined, "data-repeatable": true };
  return (
    <div
      className={clsx(
        "flex justify-end gap-2 border-t px-4 py-2.5 transition-opacity",
        outdated && "opacity-60 delay-200",
      )}
    >
      <Button
        icon={ChevronLeft}
        {...shared}
        disabled={!previousPage}
        onClick={turnTo(previousPage)}
        className="pl-2"
      >
        {previousIsFirst ? "First page" : "Previous page"}
      </Button>
      <Button {...shared} disabled={!nextPage} onClick={turnTo(nextPage)} className="pr-2">
        Next page
        <ChevronRight />
      </Button>
    </div>
  );
}
