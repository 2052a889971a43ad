import { useState, type ReactNode } from "react";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Loaded } from "@/components/patterns/loaded";
import { Badge } from "@/components/ui/badge";
import { Select } from "@/components/ui/input";
import type { TypeVersion } from "@/lib/contract/schemas/event-type";
import { useVersions } from "./use-versions";

export const Deprecated = () => <Badge tone="warning">Deprecated</Badge>;

export function VersionOptions({ versions }: { versions: Pick<TypeVersion, "version" | "deprecated">[] }) {
  return versions.map(({ version, deprecated }, index) => (
    <option key={version} value={version}>
      {version}
      {deprecated ? " (deprecated)" : index === 0 && " (latest)"}
    </option>
  ));
}

interface VersionsProps {
  type: { name: string; versions?: string[] };
  actionsFor?(shown: TypeVersion): ReactNode;
}

/** One version's example and schema at a time. */
export function Versions({ type, actionsFor }: VersionsProps) {
  const query = useVersions(type);
  const [selected, choose] = useState<string>();
  if (!type.versions?.length) return null;
  return (
    <Loaded query={query}>
      {(versions) => {
        const shown = versions.find(({ version }) => version === selected) ?? versions[0];
        return (
          shown && (
            <section aria-label="Versions" className="space-y-3">
              <div className="flex flex-wrap items-center gap-2">
                <label className="mr-auto flex min-w-0 items-center gap-2 font-medium">
                  Version
                  <Select value={shown.version} onChange={({ target }) => choose(target.value)}>
                    <VersionOptions versions={versions} />
                  </Select>
                </label>
                {actionsFor?.(shown)}
              </div>
              {shown.example && <JsonViewer label="Example data" text={shown.example.text} />}
              {shown.schema ? (
                <JsonViewer label="JSON Schema" text={shown.schema.text} />
              ) : (
                <p className="text-compact text-muted">This version has no schema.</p>
              )}
            </section>
          )
        );
      }}
    </Loaded>
  );
}
