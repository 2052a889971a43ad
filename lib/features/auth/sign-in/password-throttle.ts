import { hash } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import type { Queues } from "@/lib/platform/queues/queues";
import { serializeByCaller } from "./passwords";
import { FixedWindowCounter } from "@/lib/features/auth/fixed-window-counter";

const WINDOW_MS = 5 * 60_000;

/** Rate-limits failed sign-in attempts. */
export class PasswordThrottle {
  private readonly counter: FixedWindowCounter;

  constructor(queues: Queues) {
    this.counter = new FixedWindowCounter(queues);
  }

  /**
   * Counts an attempt before it runs, so that concurrent attempts count too, and refunds it on success. The limit per
   * email address is the highest, so that a single IP address cannot lock a user out. Several IP addresses together
   * can reach that limit, so it does not apply to an IP address that has signed in before.
   */
  async attempt<Found>(
    address: string,
    email: string,
    run: () => Promise<Found[]>,
    hasSignedIn?: () => Promise<boolean>,
  ): Promise<Found[]> {
    const emailHash = hash("sha256", email);
    const emailCounter = `guesses:${emailHash}`;
    const limits = {
      [`guesses:${address}`]: 30,
      [`guesses:${address}:${emailHash}`]: 10,
      [emailCounter]: 50,
    };
    for (const [name, limit] of Object.entries(limits)) {
      const { used, resetS } = await this.counter.count(name, WINDOW_MS, { wait: true });
      if (used <= limit || (name === emailCounter && (await hasSignedIn?.()))) continue;
      const detail = `There were too many failed sign-in attempts. Try again in ${Math.ceil(resetS / 60)} min.`;
      throw new HookhaulError("rate_limited", detail, { retryAfterS: resetS });
    }
    let failed = false;
    try {
      const found = await serializeByCaller(address, run);
      failed = found.length === 0;
      return found;
    } finally {
      if (!failed) for (const name of Object.keys(limits)) this.counter.refund(name, WINDOW_MS);
    }
  }

  /**
   * A user who invites an email address can give the new account any password. Signing in to that account must
   * therefore not refund a failed attempt on other accounts with the same email address. Each account counts its own
   * failures, and is skipped once over its limit.
   */
  async attemptPerAccount<Account extends { id: string; signInAddresses: string[] }>(
    address: string,
    accounts: Account[],
    verify: (accounts: Account[]) => Promise<Account[]>,
  ): Promise<Account[]> {
    const limitsOf = ({ id, signInAddresses }: Account) =>
      Object.entries({
        [`misses:${address}:${id}`]: 10,
        [`misses:${id}`]: signInAddresses.includes(address) ? Infinity : 50,
      });
    const isUnderLimit = async (account: Account) => {
      for (const [name, limit] of limitsOf(account)) {
        if ((await this.counter.count(name, WINDOW_MS, { wait: true })).used > limit) return false;
      }
      return true;
    };
    const allowed = await Promise.all(accounts.map(isUnderLimit));
    const tried = accounts.filter((_, index) => allowed[index]);
    let refunded = tried;
    try {
      refunded = await verify(tried);
      return refunded;
    } finally {
      for (const [name] of refunded.flatMap(limitsOf)) this.counter.refund(name, WINDOW_MS);
    }
  }
}
