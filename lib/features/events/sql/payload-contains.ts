import { sql, type Statement } from "@/lib/platform/database/database";

const lowerAscii = (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const upperAscii = (text: string) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase());

/** In a Postgres regular expression, a backslash makes any character but a letter or a digit literal. */
const literal = (text: string) => text.replace(/[^a-z0-9\x80-\uffff]/g, "\\$&");

/** A character outside the Basic Multilingual Plane takes two escapes. */
const unicodeEscape = (character: string) =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** A pattern for each way in which JSON can write a character, once ASCII letters are in lower case. */
function spellingsOf(character: string): string {
  const spellings = new Set([
    character,
    character === "/" ? "\\/" : JSON.stringify(character).slice(1, -1),
    unicodeEscape(character),
    unicodeEscape(upperAscii(character)),
  ]);
  return `(?:${[...spellings].map(literal).join("|")})`;
}

/**
 * Whether an event's `data` or `metadata` contains `text`, as it is or with JSON escapes. The C collation makes `lower`
 * change only ASCII letters. The pattern is slower than `strpos`, so it runs only on payloads that have an escape.
 */
export function payloadContains(text: string): Statement {
  const lowered = lowerAscii(text);
  const pattern = [...lowered].map(spellingsOf).join("");
  return sql`EXISTS (
    SELECT FROM unnest(ARRAY[lower(convert_from(data, 'UTF8') COLLATE "C"), lower(metadata COLLATE "C")]) AS part
    WHERE CASE WHEN strpos(part, ${lowered}::text) > 0 THEN true WHEN strpos(part, chr(92)) > 0 THEN part ~ ${pattern}::text END
  )`;
}
