import { PUSH_ONLY } from "@/lib/contract/push-only";
import { ChoiceField } from "./controls";
import type { Draft } from "./use-draft";

export function KindField({ draft }: { draft: Draft }) {
  const pullHint =
    "For a receiver behind a firewall: it asks for its events, and needs no address of its own.";
  const switchHint = "Waiting events are kept, and those that have failed are tried again at once.";
  return (
    <ChoiceField
      draft={draft}
      name="kind"
      label="How events arrive"
      choices={{ push: "They are sent to the receiver", pull: "The receiver pulls them" }}
      hint={draft.switchesKind ? switchHint : draft.isPull && pullHint}
    />
  );
}

/** Leaves out of a pull endpoint's patch whatever was typed into controls that are hidden now. */
export function forKind<Patch extends { config: object }>(kind: string, patch: Patch): Patch {
  if (kind !== "pull") return patch;
  const config = Object.fromEntries(Object.entries(patch.config).filter(([key]) => !PUSH_ONLY.includes(key)));
  return { ...patch, url: undefined, verify_url: undefined, config };
}
