import type { Shape } from "./schema";

export function typeName(shape: Shape): string {
  if (shape.type === "array") return `array of ${shape.item ? typeName(shape.item) : "any"}`;
  if (shape.name) return shape.name;
  if (shape.variants.length > 0) return [...new Set(shape.variants.map(typeName))].join(" or ");
  if (shape.values.length === 1) return JSON.stringify(shape.values[0]);
  if (shape.values.length > 1 && !shape.type) return "enum";
  if (shape.item && shape.fields.length === 0) return `map of ${typeName(shape.item)}`;
  return shape.format === "date-time"
    ? "timestamp"
    : (shape.type ?? (shape.fields.length > 0 ? "object" : "any"));
}

const UNITS: Record<string, string> = { string: "character", array: "item" };

/** Such as "1 to 255 characters". */
export function boundsOf({ type = "", minimum, maximum }: Shape): string | undefined {
  const last = maximum ?? minimum;
  if (last === undefined) return undefined;
  const unit = UNITS[type] ? ` ${UNITS[type]}${last === 1 ? "" : "s"}` : "";
  const from =
    minimum === undefined
      ? "up to"
      : maximum === undefined
        ? "at least"
        : `${minimum.toLocaleString("en")} to`;
  return `${from} ${last.toLocaleString("en")}${unit}`;
}

/** "apiKeys" becomes "API keys". */
export function groupTitle(tag: string): string {
  const words = tag.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/\bapi\b/, "API");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
