import { sql, type Statement } from "@/lib/platform/database/database";
import { caseVariants } from "@/lib/features/common/text-search";

/** Must be the expression of `events_tags_idx`. */
const lowercased = (tags: Statement) =>
  sql`tsvector_to_array(lower(array_to_tsvector(${tags})::text)::tsvector)`;

export const hasTagInAnyCase = (tag: string): Statement =>
  sql`(tags IS NOT NULL AND ${lowercased(sql`tags`)} && ${caseVariants(tag)})`;

/** The first comparison lets Postgres use the index. */
export const hasExactTags = (tags: string[]): Statement =>
  sql`(${lowercased(sql`tags`)} @> ${lowercased(sql`${tags}::text[]`)} AND tags @> ${tags}::text[])`;
