import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import type { Store } from "@/lib/platform/database/database";

/** A stored hash is "scrypt$N$r$p$salt$key", and its recipe is all but the key. This cost takes 32 MiB. */
const COST = "scrypt$32768$8$3";
const MOST_WAITING = 16;

let turn: Promise<unknown> = Promise.resolve();
let waiting = 0;
const callersTurns = new Map<string, Promise<unknown>>();

const newRecipe = () => `${COST}$${randomBytes(16).toString("base64url")}`;
const recipeOf = (hash: string) => hash.slice(0, hash.lastIndexOf("$"));

/** Accounts with one email address share a salt, so that a sign-in costs one hash however many tenants invited it. */
export async function hashPassword(
  { prisma }: Store,
  user: { id?: string; email: string },
  password: string,
) {
  const namesake = await prisma.user.findFirst({
    where: { email: user.email, id: { not: user.id }, passwordHash: { startsWith: `${COST}$` } },
  });
  return derive(password, namesake ? recipeOf(namesake.passwordHash!) : newRecipe());
}

/** Those of the accounts that have this password. It takes as long when there are none to try. */
export async function accountsMatchingPassword<Account extends { passwordHash: string | null }>(
  accounts: Account[],
  password: string,
): Promise<Account[]> {
  const recipes = new Set(
    accounts.flatMap(({ passwordHash }) => (passwordHash ? recipeOf(passwordHash) : [])),
  );
  if (recipes.size === 0) recipes.add(newRecipe());
  const hashes: Buffer[] = [];
  for (const recipe of recipes) hashes.push(Buffer.from(await derive(password, recipe)));
  return accounts.filter(({ passwordHash }) => {
    const stored = Buffer.from(passwordHash ?? "");
    return hashes.some((hash) => hash.length === stored.length && timingSafeEqual(hash, stored));
  });
}

/** Runs one caller's hashes one after another, so that no caller can fill the queue that all share. */
export function serializeByCaller<Result>(caller: string, run: () => Promise<Result>): Promise<Result> {
  const own: Promise<Result> = (callersTurns.get(caller) ?? Promise.resolve()).then(run, run).finally(() => {
    if (callersTurns.get(caller) === own) callersTurns.delete(caller);
  });
  callersTurns.set(caller, own);
  return own;
}

/** One at a time, so that a flood of sign-ins takes one thread and leaves the rest to the API. */
async function derive(password: string, recipe: string): Promise<string> {
  if (waiting >= MOST_WAITING) {
    throw new HookhaulError("unavailable", "Too many people are signing in at once. Try again in a moment.", {
      retryAfterS: 5,
    });
  }
  const [, N, r, p, salt] = recipe.split("$");
  const cost = { N: Number(N), r: Number(r), p: Number(p), maxmem: 2 ** 28 };
  const run = () =>
    new Promise<Buffer>((resolve, reject) => {
      // Keyboards differ in how they compose one and the same letter.
      scrypt(password.normalize("NFKC"), salt!, 32, cost, (error, key) =>
        error ? reject(error) : resolve(key),
      );
    });
  waiting++;
  const key = turn.then(run, run).finally(() => waiting--);
  turn = key;
  return `${recipe}$${(await key).toString("base64url")}`;
}
