import { newUuid } from "@/lib/contract/ids";
import { RawJson } from "@/lib/contract/raw-json";
import { matchesType } from "@/lib/contract/type-pattern";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import type { Store } from "@/lib/platform/database/database";
import type { Subscription } from "@/lib/platform/database/generated/client";
import { addSubscriptions } from "@/lib/features/subscriptions/store";
import { joinFilter, splitFilter } from "./channels";

type Rule = Pick<Subscription, "eventType" | "filter">;

/** Null means every type, or every channel. */
export interface SvixFilters {
  eventTypes: string[] | null;
  channels: string[] | null;
}

export function svixFiltersOf(subscriptions: Rule[]): SvixFilters {
  const types = [...new Set(subscriptions.map(({ eventType }) => eventType))];
  const channels = subscriptions.map(({ filter }) => splitFilter(filter).channels);
  return {
    eventTypes: types.includes("*") ? null : types,
    channels:
      types.length === 0 || channels.includes(null) ? null : [...new Set(channels.flatMap((each) => each!))],
  };
}

/** Svix's clients cannot see a subscription's other conditions, so those stay for as long as their type does. */
function withTypes(current: Rule[], types: string[]): Rule[] {
  const filterOfNewType = joinFilter({ channels: svixFiltersOf(current).channels, conditions: null });
  const listed = types.flatMap((eventType) => {
    const same = current.filter((each) => each.eventType === eventType);
    if (same.length > 0) return same;
    const wider = current.filter((each) => matchesType(each.eventType, eventType));
    const filters = wider.length > 0 ? wider.map(({ filter }) => filter) : [filterOfNewType];
    return filters.map((filter) => ({ eventType, filter }));
  });
  const stillWanted = ({ eventType, filter }: Rule) =>
    splitFilter(filter).conditions !== null && types.some((type) => matchesType(type, eventType));
  return [...listed, ...current.filter(stillWanted)];
}

function withChannels({ eventType, filter: before }: Rule, channels: string[] | null): Rule {
  const filter = joinFilter({ ...splitFilter(before), channels });
  // The channels may take a long filter over its limits.
  if (filter) compileFilter(new RawJson(filter));
  return { eventType, filter };
}

const keyOf = ({ eventType, filter }: Rule) => JSON.stringify([eventType, filter]);

/** A subscription that the changes leave as it is keeps its id. */
export async function updateSvixFilters(
  transaction: Store,
  endpointId: string,
  { eventTypes, channels }: Partial<SvixFilters>,
): Promise<void> {
  const { subscription } = transaction.prisma;
  const current = await subscription.findMany({ where: { endpointId }, orderBy: { id: "asc" } });
  let rules: Rule[] = current;
  if (eventTypes !== undefined) rules = withTypes(rules, eventTypes ?? ["*"]);
  if (channels !== undefined) rules = rules.map((rule) => withChannels(rule, channels));

  const wanted = new Map(rules.map((rule) => [keyOf(rule), rule]));
  const removed = current.filter((row) => !wanted.has(keyOf(row)));
  await subscription.deleteMany({ where: { id: { in: removed.map(({ id }) => id) } } });
  for (const row of current) wanted.delete(keyOf(row));
  const added = [...wanted.values()].map((rule) => ({ ...rule, id: newUuid(), endpointId }));
  if (added.length > 0) await addSubscriptions(transaction, added, "event_types");
}
