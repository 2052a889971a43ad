import type { SourceKindName } from "@/lib/contract/schemas/sources/source";
import type { SourceKind } from "./kind";

const KINDS: Record<SourceKindName, () => Promise<SourceKind<never>>> = {
  postgres: async () => (await import("./outbox/kind")).kind,
  kafka: async () => (await import("./kafka")).kind,
  sqs: async () => (await import("./sqs")).kind,
};

/** A process loads a kind's client only when it has a source of that kind. */
export async function loadKind(name: string): Promise<SourceKind<unknown>> {
  const load = KINDS[name as SourceKindName];
  if (!load) throw new Error(`This version of Hookhaul cannot read a source of the kind "${name}".`);
  return load() as Promise<SourceKind<unknown>>;
}
