import { useKnownTypes } from "@/components/event-types/use-known-types";
import type { Draft } from "@/components/endpoints/settings/use-draft";
import type { Format } from "@/lib/contract/schemas/format-config";

/** The sample is the latest event of the chosen type, or else that type's example. */
export function usePreviewRequest({ values, sampleType }: Draft) {
  const types = useKnownTypes().data ?? [];
  const type = sampleType ?? types.find(({ last_event_id }) => last_event_id)?.name ?? "";
  const event_id = types.find(({ name }) => name === type)?.last_event_id;
  const request = {
    transformation: values["config.transformation"].trim(),
    format: values["config.format"] as Format,
    ...(event_id ? { event_id } : { type: type || undefined }),
  };
  return { types, type, request };
}
