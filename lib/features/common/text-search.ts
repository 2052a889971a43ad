import { sql, type Statement } from "@/lib/platform/database/database";

/** In a database with the C locale, `lower` changes only ASCII letters, so other letters are tried in both cases. */
export const caseVariants = (text: string): Statement =>
  sql`ARRAY[lower(${text}::text), lower(${text.toLowerCase()}::text), lower(${text.toUpperCase()}::text)]`;

/** Whether a column contains `part`, ignoring case. */
export function containsText(column: Statement, part: string): Statement {
  const has = (variant: string) => sql`strpos(lower(${column}), lower(${variant}::text)) > 0`;
  return sql`(${has(part)} OR ${has(part.toLowerCase())} OR ${has(part.toUpperCase())})`;
}
