/** Stored ids are version 7 UUIDs. A public id is one of these prefixes and the UUID without its dashes. */
export type IdPrefix =
  | "evt"
  | "ep"
  | "sub"
  | "dlv"
  | "rpl"
  | "key"
  | "brd"
  | "aud"
  | "ntc"
  | "usr"
  | "lnk"
  | "rej"
  | "sec"
  | "hld"
  | "cnl";

/** Ids keep increasing if the clock moves back by up to this much. Beyond that, a correct timestamp matters more. */
const MAX_AHEAD_MS = 1000;

const clock = { ms: 0, count: 0, prefix: "" };

/**
 * Ids always increase. The random part comes from `randomUUID`, which draws its entropy in bulk:
 * libraries that draw for each id took a tenth of a publish's time.
 */
export function newUuid(): string {
  const now = Date.now();
  if (clock.ms - now > MAX_AHEAD_MS) clock.ms = 0;
  if (now > clock.ms || ++clock.count > 0xfff) {
    clock.ms = Math.max(now, clock.ms + 1);
    clock.count = 0;
    clock.prefix = firstUuidAt(clock.ms).slice(0, 14);
  }
  return clock.prefix + (0x7000 + clock.count).toString(16) + crypto.randomUUID().slice(18);
}

export const hexOf = (uuid: string): string =>
  uuid.slice(0, 8) + uuid.slice(9, 13) + uuid.slice(14, 18) + uuid.slice(19, 23) + uuid.slice(24);

export const publicId = (prefix: IdPrefix, uuid: string): string => `${prefix}_${hexOf(uuid)}`;

export const idPattern = (prefix: IdPrefix): RegExp => new RegExp(`^${prefix}_[0-9a-f]{32}$`);

/** The UUID inside an id that matches `idPattern`. */
export const uuidOf = (id: string): string => dashed(id.slice(-32));

/** When the id was created, in milliseconds since the epoch. */
export const uuidTime = (uuid: string): number => parseInt(uuid.slice(0, 8) + uuid.slice(9, 13), 16);

export const createdAt = (uuid: string): string => new Date(uuidTime(uuid)).toISOString();

/** Sorts before every id made at or after `timeMs`, and after every earlier one. */
export function firstUuidAt(timeMs: number): string {
  const time = Math.min(Math.max(Math.ceil(timeMs), 0), 2 ** 48 - 1);
  return dashed(time.toString(16).padStart(12, "0").padEnd(32, "0"));
}

function dashed(hex: string): string {
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}
