import { hash } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import type { Queues } from "@/lib/platform/queues/queues";
import { serializeByCaller } from "./passwords";
import { FixedWindowCounter } from "@/lib/features/auth/fixed-window-counter";

const WINDOW_MS = 5 * 60_000;

/** Limits wrong passwords. */
export class PasswordThrottle {
  private readonly counter: FixedWindowCounter;

  constructor(queues: Queues) {
    this.counter = new FixedWindowCounter(queues);
  }

  /**
   * Counts a guess before it runs, so that guesses at the same moment count too, and takes it back if it found
   * something. The limit for an email address is the highest, so that no one network address can lock a user out.
   * Several can reach it together, so it does not apply to an address that has signed in before.
   */
  async guess<Found>(
    address: string,
    email: string,
    run: () => Promise<Found[]>,
    hasSignedIn?: () => Promise<boolean>,
  ): Promise<Found[]> {
    const who = hash("sha256", email);
    const lockout = `guesses:${who}`;
    const limits = { [`guesses:${address}`]: 30, [`guesses:${address}:${who}`]: 10, [lockout]: 50 };
    for (const [name, limit] of Object.entries(limits)) {
      const { used, resetS } = await this.counter.count(name, WINDOW_MS, { wait: true });
      if (used <= limit || (name === lockout && (await hasSignedIn?.()))) continue;
      const detail = `There were too many wrong passwords. Try again in ${Math.ceil(resetS / 60)} min.`;
      throw new HookhaulError("rate_limited", detail, { retryAfterS: resetS });
    }
    let wrong = false;
    try {
      const found = await serializeByCaller(address, run);
      wrong = found.length === 0;
      return found;
    } finally {
      if (!wrong) for (const name of Object.keys(limits)) this.counter.takeBack(name, WINDOW_MS);
    }
  }

  /**
   * Whoever invites an email address can give that account any password, so opening one account must not excuse a
   * guess at its namesakes. Each counts its own misses, and past its limit is left out while the others still open.
   */
  async guessAtEach<Account extends { id: string; signInAddresses: string[] }>(
    address: string,
    accounts: Account[],
    open: (accounts: Account[]) => Promise<Account[]>,
  ): Promise<Account[]> {
    const limitsOf = ({ id, signInAddresses }: Account) =>
      Object.entries({
        [`misses:${address}:${id}`]: 10,
        [`misses:${id}`]: signInAddresses.includes(address) ? Infinity : 50,
      });
    const hasRoom = async (account: Account) => {
      for (const [name, limit] of limitsOf(account)) {
        if ((await this.counter.count(name, WINDOW_MS, { wait: true })).used > limit) return false;
      }
      return true;
    };
    const room = await Promise.all(accounts.map(hasRoom));
    const tried = accounts.filter((_, index) => room[index]);
    let excused = tried;
    try {
      excused = await open(tried);
      return excused;
    } finally {
      for (const [name] of excused.flatMap(limitsOf)) this.counter.takeBack(name, WINDOW_MS);
    }
  }
}
