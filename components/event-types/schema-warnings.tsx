import type { SchemaWarning } from "@/lib/contract/schemas/event-type";

const KINDS: Record<SchemaWarning["kind"], string> = {
  breaks_receivers: "May break receivers",
  breaks_publishers: "May break publishers",
  example_misfit: "The example does not match the schema",
  not_enforceable: "Cannot be used to validate events",
  not_compared: "Not compared",
};

export function SchemaWarnings({ warnings }: { warnings: SchemaWarning[] }) {
  return (
    <ul className="space-y-1 text-compact wrap-anywhere">
      {warnings.map(({ kind, field, message }, index) => (
        <li key={index}>
          {KINDS[kind]}: <code className="text-xs font-medium">{field}</code>. {message}
        </li>
      ))}
    </ul>
  );
}
