import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import { KeyedSemaphore } from "@/lib/platform/async/keyed-semaphore";
import type { Store } from "@/lib/platform/database/database";

/** A stored hash is "scrypt$N$r$p$salt$key". Its parameters are everything before the key. This cost uses 32 MiB. */
const COST = "scrypt$32768$8$3";
const MAX_QUEUED_HASHES = 16;

let queueTail: Promise<unknown> = Promise.resolve();
let queuedHashes = 0;
const callerLimit = new KeyedSemaphore(1);

const newHashParams = () => `${COST}$${randomBytes(16).toString("base64url")}`;
const hashParamsOf = (hash: string) => hash.slice(0, hash.lastIndexOf("$"));

/** Accounts with one email address share a salt, so that a sign-in costs one hash however many tenants invited it. */
export async function hashPassword(
  { prisma }: Store,
  user: { id?: string; email: string },
  password: string,
) {
  const sameEmailUser = await prisma.user.findFirst({
    where: { email: user.email, id: { not: user.id }, passwordHash: { startsWith: `${COST}$` } },
  });
  return derive(password, sameEmailUser ? hashParamsOf(sameEmailUser.passwordHash!) : newHashParams());
}

/** Hashes the password even if there are no accounts, so that timing does not reveal whether an account exists. */
export async function accountsMatchingPassword<Account extends { passwordHash: string | null }>(
  accounts: Account[],
  password: string,
): Promise<Account[]> {
  const allParams = new Set(
    accounts.flatMap(({ passwordHash }) => (passwordHash ? hashParamsOf(passwordHash) : [])),
  );
  if (allParams.size === 0) allParams.add(newHashParams());
  const hashes: Buffer[] = [];
  for (const params of allParams) hashes.push(Buffer.from(await derive(password, params)));
  return accounts.filter(({ passwordHash }) => {
    const stored = Buffer.from(passwordHash ?? "");
    return hashes.some((hash) => hash.length === stored.length && timingSafeEqual(hash, stored));
  });
}

/** Runs each caller's hashes serially, so that no caller can fill the shared queue. */
export function serializeByCaller<Result>(caller: string, run: () => Promise<Result>): Promise<Result> {
  return callerLimit.run(caller, run);
}

/** Hashes run serially, so that a flood of sign-ins uses one thread and leaves the rest to the API. */
async function derive(password: string, params: string): Promise<string> {
  if (queuedHashes >= MAX_QUEUED_HASHES) {
    throw new HookhaulError("unavailable", "Too many sign-ins are in progress. Try again in a few seconds.", {
      retryAfterS: 5,
    });
  }
  const [, N, r, p, salt] = params.split("$");
  const cost = { N: Number(N), r: Number(r), p: Number(p), maxmem: 2 ** 28 };
  const run = () =>
    new Promise<Buffer>((resolve, reject) => {
      // Keyboards differ in which Unicode form they produce for the same letter.
      scrypt(password.normalize("NFKC"), salt!, 32, cost, (error, key) =>
        error ? reject(error) : resolve(key),
      );
    });
  queuedHashes++;
  const key = queueTail.then(run, run).finally(() => queuedHashes--);
  queueTail = key;
  return `${params}$${(await key).toString("base64url")}`;
}
