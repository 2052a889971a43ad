import { hash } from "node:crypto";
import { HOUR_MS } from "@/lib/contract/durations";
import { createMailer } from "@/lib/platform/mail/mailer";
import { forHeader } from "@/lib/platform/mail/text";
import type { Runtime } from "@/lib/platform/process/runtime";
import { FixedWindowCounter } from "@/lib/features/auth/fixed-window-counter";

const HOURLY_LIMITS = {
  "resets-by-client": 20,
  "resets-by-recipient": 5,
  "invitations-by-tenant": 50,
  "invitations-by-recipient": 5,
};

type Limit = keyof typeof HOURLY_LIMITS;

/** Sends invitations and password resets. They contain a link's token, so they are never stored for a retry. */
export class AccountMailer {
  private readonly counter: FixedWindowCounter;

  constructor(private readonly runtime: Runtime) {
    this.counter = new FixedWindowCounter(runtime.queues);
  }

  /** Counts an email against each limit in order. Returns the seconds to wait if one is exceeded. */
  async count(keys: Partial<Record<Limit, string>>): Promise<number | undefined> {
    for (const [limit, key] of Object.entries(keys)) {
      const name = `${limit}:${hash("sha256", key)}`;
      const { used, resetS } = await this.counter.count(name, HOUR_MS, { wait: true });
      if (used > HOURLY_LIMITS[limit as Limit]) return resetS;
    }
    return undefined;
  }

  /** Returns whether the mail server accepted the email. */
  async send(address: string, subject: string, paragraphs: string[]): Promise<boolean> {
    const { settings, log } = this.runtime;
    try {
      const mailer = await createMailer(settings.smtpUrl!, settings);
      const text = `${paragraphs.join("\n\n")}\n`;
      await mailer.sendMail({ to: { name: "", address }, subject: forHeader(subject), text });
      return true;
    } catch (error) {
      log.warn({ reason: (error as Error).message }, "an invitation or reset email could not be sent");
      return false;
    }
  }
}
