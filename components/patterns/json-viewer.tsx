import { useMemo, useState } from "react";
import { Segmented } from "@/components/ui/segmented";
import { CodeBlock } from "./code-block";
import { indentJson } from "./indent-json";

const VIEWS = ["Formatted", "Raw"] as const;

/** Shows JSON without parsing its values, so every digit stays, and copies it byte for byte. Other text is shown as it is. */
export function JsonViewer({ label, text }: { label: string; text: string }) {
  const [view, setView] = useState<(typeof VIEWS)[number]>("Formatted");
  const indented = useMemo(() => indentJson(text), [text]);
  const header = (
    <span className="flex flex-1 items-center justify-between gap-2 pr-1">
      {label}
      {indented && indented !== text && (
        <Segmented label={`${label} view`} options={VIEWS} value={view} onChange={setView} />
      )}
    </span>
  );
  const formatted = view === "Formatted" ? indented : undefined;
  return (
    <CodeBlock label={label} header={header} code={formatted ?? text} copied={text} plain={!formatted} wrap />
  );
}
