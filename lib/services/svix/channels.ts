/** A message's channel is a tag of its event, and an endpoint's channels are a filter on each of its subscriptions. */
export const CHANNEL_PREFIX = "channel:";

export const tagOf = (channel: string) => CHANNEL_PREFIX + channel;

export const isChannel = (tag: string) => tag.startsWith(CHANNEL_PREFIX);

export const channelsIn = (tags: string[]) =>
  tags.filter(isChannel).map((tag) => tag.slice(CHANNEL_PREFIX.length));

export const filterFor = (channels: string[] | null) =>
  channels && JSON.stringify({ tags: { in: channels.map(tagOf) } });

/** Null for a filter that `filterFor` did not write. */
export function channelsOf(filter: string | null): string[] | null {
  const tags = filter && (JSON.parse(filter) as { tags?: { in?: unknown } | null }).tags?.in;
  if (!Array.isArray(tags)) return null;
  const channels = channelsIn(tags.map(String));
  return filterFor(channels) === filter ? channels : null;
}
