import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Checkbox } from "@/components/ui/input";
import { matchesType } from "@/lib/contract/type-pattern";
import type { TypeNode } from "./type-tree";

export interface Choice {
  selected: string[];
  add(pattern: string): void;
  remove(pattern: string): void;
}

interface TreeProps {
  choice: Choice;
  expanded: boolean;
}

export function TypeCheckboxes({ nodes, ...tree }: TreeProps & { nodes: TypeNode[] }) {
  return (
    <ul className="[li>&]:ml-3 [li>&]:border-l [li>&]:pl-2">
      {nodes.map((node) => (
        <TypeRow key={node.pattern} node={node} {...tree} />
      ))}
    </ul>
  );
}

function TypeRow({ node: { pattern, description, children }, ...tree }: TreeProps & { node: TypeNode }) {
  const { selected, add, remove } = tree.choice;
  const others = selected.filter((other) => other !== pattern);
  const implied = others.some((other) => matchesType(other, pattern));
  const checked = implied || selected.includes(pattern);
  const partly = !checked && others.some((other) => matchesType(pattern, other));
  const [open, setOpen] = useState(tree.expanded || partly);
  const isBranch = children.length > 0;
  const note = isBranch ? "all types in this group, including future types" : description;

  return (
    <li>
      <div className={clsx("flex items-center gap-1 rounded-md hover:bg-surface", !isBranch && "pl-7")}>
        {isBranch && (
          <button
            type="button"
            aria-label={`Event types in ${pattern}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="rounded-md p-1 text-muted hover:text-ink"
          >
            <ChevronRight className={clsx("size-4 transition-transform", open && "rotate-90")} />
          </button>
        )}
        <Checkbox
          className="min-w-0 flex-1 py-1.5 pr-2"
          aria-label={pattern}
          checked={checked}
          disabled={implied}
          indeterminate={partly}
          onChange={() => (checked ? remove(pattern) : add(pattern))}
          label={
            <span title={note} className="block truncate text-compact">
              <code className="mr-2.5 text-xs">{pattern}</code>
              <span className="text-muted">{note}</span>
            </span>
          }
        />
      </div>
      {isBranch && open && <TypeCheckboxes nodes={children} {...tree} />}
    </li>
  );
}
