import type { UseQueryResult } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { DataTable, type Column } from "@/components/patterns/data-table";
import type { EmptyStateProps } from "@/components/patterns/empty-state";
import { rowNavigation } from "@/components/patterns/live-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { SearchInput } from "@/components/ui/search-input";
import type { RowSheetProps } from "@/components/ui/sheet";
import { matchesSearch, type KnownType } from "./use-known-types";
import { Deprecated } from "./versions";

export const BASE_TYPE_COLUMNS: Column<KnownType>[] = [
  {
    title: "Type",
    className: "md:w-1/3",
    cell: ({ name, deprecated }) => (
      <>
        <code className="mr-2 text-xs font-medium">{name}</code>
        {deprecated && <Deprecated />}
      </>
    ),
  },
  {
    title: "Description",
    className: "max-md:hidden",
    cell: ({ description }) => <span className="text-muted">{description || "–"}</span>,
  },
];

interface TypeTableProps<Row> {
  all: Row[] | undefined;
  query: Pick<UseQueryResult, "error" | "refetch">;
  columns: Column<NoInfer<Row>>[];
  sheet: ComponentType<RowSheetProps & { type: NoInfer<Row> }>;
  empty: EmptyStateProps;
}

/** The search text and the open row are kept in the URL. */
export function TypeTable<Row extends KnownType & { id: string }>(props: TypeTableProps<Row>) {
  const { all, query, columns, sheet: TypeSheet, empty } = props;
  const [{ q = "", open }, change] = useUrlState(["q", "open"]);
  const rows = all?.filter((row) => matchesSearch(row, q));
  const opened = all?.find(({ id }) => id === open);
  return (
    <>
      {all?.length !== 0 && (
        <div className="max-w-sm">
          <SearchInput label="Search event types" value={q} onChange={(q) => change({ q })} />
        </div>
      )}
      <DataTable
        label="Event types"
        columns={columns}
        list={{ rows, error: query.error, retry: query.refetch }}
        onOpen={({ id }) => change({ open: id })}
        openId={open}
        onClearFilters={q !== "" && (() => change({ q: undefined }))}
        empty={empty}
      />
      {opened && (
        <TypeSheet
          type={opened}
          navigation={rowNavigation({ rows }, opened.id, (open) => change({ open }))}
          onClose={() => change({ open: undefined })}
        />
      )}
    </>
  );
}
