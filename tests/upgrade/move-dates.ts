const DAY_MS = 86_400_000;

/**
 * Keys, statistics and history expire, so a recording has to look recent. The function that this returns moves every
 * date from the day of the recording on by whole days, also inside ids and the names of partitions. Older ids stay as
 * they are, which matters for an id that is part of a hash or an encrypted value.
 */
export function dateMover(recordedAt) {
  const recordedMs = Date.parse(recordedAt);
  const firstMs = recordedMs - (recordedMs % DAY_MS);
  const offsetMs = Math.floor((Date.now() - recordedMs) / DAY_MS) * DAY_MS;
  const move = (ms) => (ms >= firstMs && ms < firstMs + 100 * DAY_MS ? ms + offsetMs : ms);
  const moveHex = (hex) => move(parseInt(hex, 16)).toString(16).padStart(12, "0");
  const moveDate = (date) => new Date(move(Date.parse(date))).toISOString().slice(0, 10);

  return (text) =>
    text
      .replace(/\b20\d\d-\d\d-\d\d/g, moveDate)
      .replace(/(?<=_)(20\d\d)(\d\d)(\d\d)(?!\d)/g, (_, ...parts) =>
        moveDate(parts.slice(0, 3).join("-")).replaceAll("-", ""),
      )
      .replace(/\b([\da-f]{8})-([\da-f]{4})(?=-[\da-f]{4}-)/g, (_, high, low) =>
        moveHex(high + low).replace(/^.{8}/, "$&-"),
      )
      .replace(/(?<=[_-])[\da-f]{12}(?=[\da-f]{20}\b)/g, moveHex)
      .replace(/\b1\d{9}\b/g, (seconds) => String(move(seconds * 1000) / 1000))
      .replace(/\b1\d{12}\b/g, (ms) => String(move(Number(ms))));
}
