import { RawJson } from "@/lib/contract/raw-json";

/** A message's channel is a tag of its event, and an endpoint's channels are a filter on each of its subscriptions. */
export const CHANNEL_PREFIX = "channel:";

export const channelTag = (channel: string) => CHANNEL_PREFIX + channel;

export const isChannel = (tag: string) => tag.startsWith(CHANNEL_PREFIX);

export const channelsIn = (tags: string[]) =>
  tags.filter(isChannel).map((tag) => tag.slice(CHANNEL_PREFIX.length));

/** A subscription's filter, as its channels and the conditions that were set through Hookhaul's own API. */
interface FilterParts {
  channels: string[] | null;
  conditions: string | null;
}

export function joinFilter({ channels, conditions }: FilterParts): string | null {
  const onChannels = channels && JSON.stringify({ tags: { in: channels.map(channelTag) } });
  return onChannels && conditions ? `{"all":[${onChannels},${conditions}]}` : (onChannels ?? conditions);
}

/** A filter that `joinFilter` did not write has no channels. */
export function splitFilter(filter: string | null): FilterParts {
  const whole = new RawJson(filter ?? "null");
  const [first = whole, second] = whole.children.get("all")?.children.values() ?? [];
  const tags: unknown = JSON.parse(first.children.get("tags")?.children.get("in")?.text ?? "null");
  const parts = {
    channels: Array.isArray(tags) ? channelsIn(tags.map(String)) : null,
    conditions: second?.text ?? null,
  };
  return joinFilter(parts) === filter ? parts : { channels: null, conditions: filter };
}
