import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { InlineCode } from "@/components/ui/inline-code";
import type { Field, Shape, Side } from "./model/schema";
import { boundsOf, typeName } from "./model/labels";
import { Prose } from "./prose";

interface FieldListProps {
  fields: Field[];
  /** Requests mark their required fields, and the others mark their optional fields. */
  side: Side;
}

export function FieldList({ fields, side }: FieldListProps) {
  return (
    <ul className="divide-y">
      {fields.map(({ name, required, shape }) => (
        <li key={name} className="space-y-1.5 py-3">
          <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
            <code className="text-compact font-semibold wrap-anywhere">{name}</code>
            <span className="text-muted">
              {typeName(shape)}
              {shape.nullable && ", nullable"}
            </span>
            {side === "request" && required && <span className="font-medium text-warning">required</span>}
            {side !== "request" && !required && <span className="text-muted italic">optional</span>}
            {shape.deprecated && <span className="font-medium text-warning">deprecated</span>}
          </div>
          <ShapeDetails shape={shape} side={side} />
        </li>
      ))}
    </ul>
  );
}

const hasDetails = (shape: Shape) =>
  shape.fields.length > 0 ||
  shape.values.length > 1 ||
  Boolean(shape.item ?? shape.description ?? boundsOf(shape));

export function ShapeDetails({ shape, side }: { shape: Shape; side: Side }) {
  const inner = shape.fields.length === 0 && shape.item ? shape.item : shape;
  const itemBounds = inner === shape ? undefined : boundsOf(inner);
  const bounds = [boundsOf(shape), itemBounds && `each ${itemBounds}`].filter(Boolean).join(", ");
  const options = inner.variants.map((variant, index) => ({
    name: `${index + 1}.`,
    required: side !== "request",
    shape: variant,
  }));
  return (
    <>
      {shape.description && <Prose>{shape.description}</Prose>}
      {inner.values.length > 1 && (
        <p className="flex flex-wrap items-baseline gap-1 text-compact text-muted">
          One of
          {inner.values.map((value) => (
            <InlineCode key={JSON.stringify(value)}>
              {typeof value === "string" ? value : JSON.stringify(value)}
            </InlineCode>
          ))}
        </p>
      )}
      {side !== "response" && (bounds || shape.default !== undefined) && (
        <p className="text-compact text-muted first-letter:uppercase">
          {bounds && `${bounds}. `}
          {shape.default !== undefined && (
            <>
              Default <InlineCode>{JSON.stringify(shape.default)}</InlineCode>
            </>
          )}
        </p>
      )}
      {inner.fields.length > 0 && <Nested noun="field" fields={inner.fields} side={side} />}
      {inner.variants.some(hasDetails) && <Nested noun="variant" fields={options} side={side} />}
    </>
  );
}

/** Rendered only once opened, since the same large objects appear in many routes. */
function Nested({ noun, ...list }: FieldListProps & { noun: string }) {
  const [open, setOpen] = useState(false);
  const count = list.fields.length;
  return (
    <details
      onToggle={(event) => setOpen(event.currentTarget.open)}
      className="mt-2 w-fit rounded-lg border open:w-auto"
    >
      <summary className="flex items-center gap-1 rounded-lg py-1 pr-3 pl-2 text-xs font-medium text-muted hover:text-ink">
        <ChevronRight className={`size-3.5 transition-transform ${open ? "rotate-90" : ""}`} />
        {count} {noun}
        {count > 1 && "s"}
      </summary>
      {open && (
        <div className="border-t px-3">
          <FieldList {...list} />
        </div>
      )}
    </details>
  );
}
