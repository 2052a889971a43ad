import { createMailer, type Mailer } from "@/lib/platform/mail/mailer";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { mailNotices } from "./mail";
import { publishNotices } from "./publish";
import { createDeadLetterNotices, createOldSecretNotices } from "./reminders";
import { checkIdleFailingEndpoints } from "./idle-failing-endpoints";

const SEND_INTERVAL_MS = 2000;

/** Creates the time-based notices. Safe to run on several workers at once. */
export async function createScheduledNotices(runtime: Runtime, now: number): Promise<void> {
  await checkIdleFailingEndpoints(runtime, now);
  await createDeadLetterNotices(runtime.db, now);
  await createOldSecretNotices(runtime.db, now);
}

/** Email and events use separate loops, so that an unresponsive mail server delays nothing else. */
export function startNoticeJobs(runtime: Runtime, stopping: AbortSignal): () => Promise<unknown> {
  const { log, settings } = runtime;
  const { smtpUrl, noticeTenant } = settings;
  let mailer: Mailer | undefined;
  const stops = [
    noticeTenant &&
      repeat(log, "publish notices", SEND_INTERVAL_MS, () =>
        publishNotices(runtime, noticeTenant, Date.now()),
      ),
    smtpUrl &&
      repeat(log, "email notices", SEND_INTERVAL_MS, async () => {
        mailer ??= await createMailer(smtpUrl, settings);
        await mailNotices(runtime, mailer, Date.now, stopping);
      }),
  ];
  return () => Promise.all(stops.map(async (stop) => stop && stop()));
}
