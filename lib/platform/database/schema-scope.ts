import { Prisma } from "./generated/client";

/**
 * SQL for an advisory lock's key. Those locks span the database, so the key includes the schema. It leaves out
 * `public`, so that two versions take the same locks during a rolling upgrade.
 */
export const advisoryLockKey = (name: string) =>
  Prisma.raw(`hashtext(concat_ws(' ', 'hookhaul ${name}', nullif(current_schema(), 'public')))`);

/** SQL for the table `name`, or null. A bare `to_regclass` would go on to the other schemas on the search path. */
export const tableInCurrentSchema = (name: string) =>
  Prisma.raw(`to_regclass(quote_ident(current_schema()) || '.${name}')`);
