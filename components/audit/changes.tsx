import { clsx } from "clsx";
import { CARD } from "@/components/ui/card";
import { MASK } from "@/lib/contract/limits";
import type { AuditChanges } from "@/lib/contract/schemas/audit-entry";

const CELL = "px-2 py-2 align-top wrap-anywhere first:pl-3 last:pr-3";

function Value({ value }: { value: unknown }) {
  if (value === null || value === "") return <span className="text-muted">None</span>;
  return (
    <code className="whitespace-pre-wrap">{typeof value === "string" ? value : JSON.stringify(value)}</code>
  );
}

export function Changes({ changes }: { changes: AuditChanges }) {
  const fields = Object.entries(changes);
  if (fields.length === 0) return null;
  return (
    <div className={clsx(CARD, "overflow-clip")}>
      <table aria-label="Changes" className="w-full table-fixed text-left text-xs">
        <thead className="bg-surface text-muted">
          <tr>
            {["Field", "Old value", "New value"].map((title) => (
              <th key={title} scope="col" className={clsx(CELL, "font-medium")}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {fields.map(([field, { from, to }]) => (
            <tr key={field} className="border-t">
              <th scope="row" className={clsx(CELL, "font-medium")}>
                {field}
              </th>
              <td className={CELL}>
                <Value value={from} />
              </td>
              <td className={CELL}>
                <Value value={to} />
                {from === to && String(to).includes(MASK) && <span className="text-muted"> (changed)</span>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
