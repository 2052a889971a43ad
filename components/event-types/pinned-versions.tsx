import { Loaded } from "@/components/patterns/loaded";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useCan } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Select } from "@/components/ui/input";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { matchesType } from "@/lib/contract/type-pattern";
import { useKnownTypes, type KnownType } from "./use-known-types";
import { usePins, useVersions } from "./use-versions";
import { VersionOptions } from "./versions";

/** Shown only if the endpoint subscribes to a type that has versions. */
export function PinnedVersions({ endpoint }: { endpoint: EndpointResponse }) {
  const pins = usePins(endpoint.id);
  const patterns = [...endpoint.event_types, ...endpoint.filtered_event_types];
  const types = useKnownTypes().data?.filter(
    ({ name, versions }) =>
      versions?.length && (pins.data?.has(name) || patterns.some((pattern) => matchesType(pattern, name))),
  );
  if (!types?.length) return null;
  return (
    <Card title="Versions" description="Pin an event type to a version to stop receiving its other versions.">
      <Loaded query={pins} skeleton="h-16">
        {(pinned) => (
          <ul aria-label="Versions" className="divide-y rounded-lg border">
            {types.map((type) => (
              <Pin key={type.name} id={endpoint.id} type={type} pinned={pinned.get(type.name)} />
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

function Pin({ id, type, pinned }: { id: string; type: KnownType; pinned: string | undefined }) {
  const api = useApi();
  const { name } = type;
  // Fetched only for a pinned type, to show whether the pinned version is deprecated.
  const versions =
    useVersions(pinned === undefined ? undefined : type).data ??
    type.versions!.map((version) => ({ version, deprecated: false }));
  const change = useAction(async (version: string) => {
    await (version ? api.eventTypes.pin({ id, name, version }) : api.eventTypes.unpin({ id, name }));
    return version ? `Pinned ${name} to ${version}` : `Unpinned ${name}`;
  }, String);
  return (
    <li className="flex flex-wrap items-center justify-between gap-2 px-3 py-2">
      <code className="text-xs font-medium wrap-anywhere">{name}</code>
      <Select
        aria-label={`Version of ${name}`}
        className="w-60 max-w-full"
        disabled={!useCan("manage_endpoints")}
        value={change.isPending ? change.variables : (pinned ?? "")}
        onChange={({ target }) => change.mutate(target.value)}
      >
        <option value="">All versions</option>
        <VersionOptions versions={versions} />
      </Select>
    </li>
  );
}
