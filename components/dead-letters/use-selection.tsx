import { hashKey } from "@tanstack/react-query";
import { useState } from "react";
import type { Column } from "@/components/patterns/data-table";
import { Checkbox } from "@/components/ui/input";
import { LIMITS } from "@/lib/contract/limits";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";

/** The selection persists across pages, and resets when `filters` changes. */
export function useSelection(filters: object) {
  const listId = hashKey([filters]);
  const [state, setState] = useState({ listId, ids: [] as string[] });
  if (state.listId !== listId) setState({ listId, ids: [] });
  const { ids } = state;

  function checkbox(label: string, rows: DeliveryResponse[]) {
    const unselected = rows.map(({ id }) => id).filter((id) => !ids.includes(id));
    const all = rows.length > 0 && unselected.length === 0;
    const toggled = () =>
      all ? ids.filter((id) => !rows.some((row) => row.id === id)) : [...ids, ...unselected];
    return (
      <Checkbox
        aria-label={label}
        checked={all}
        indeterminate={!all && unselected.length < rows.length}
        disabled={ids.length + unselected.length > LIMITS.selectedDeadLetters}
        onChange={() => setState({ listId, ids: toggled() })}
        className="-mx-2 -my-1.5 px-2 py-1.5"
      />
    );
  }

  return {
    ids,
    clear: () => setState({ listId, ids: [] }),
    column: (rows: DeliveryResponse[] = []): Column<DeliveryResponse> => ({
      title: "Selected",
      className: "w-10 text-clip",
      header: checkbox("Select this page", rows),
      cell: (row) => checkbox(`Select this ${row.event_type}`, [row]),
    }),
  };
}
