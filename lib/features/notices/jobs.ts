import { createMailer, type Mailer } from "@/lib/platform/mail/mailer";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { mailNotices } from "./mail";
import { publishNotices } from "./publish";
import { createDeadLetterNotices, createOldSecretNotices } from "./reminders";
import { checkIdleFailingEndpoints } from "./idle-failing-endpoints";

const PASS_ON_MS = 2000;

/** Gives the notices that the passing of time brings. Workers may do so at the same time. */
export async function createScheduledNotices(runtime: Runtime, now: number): Promise<void> {
  await checkIdleFailingEndpoints(runtime, now);
  await createDeadLetterNotices(runtime.db, now);
  await createOldSecretNotices(runtime.db, now);
}

/** Mail and events have a loop each, so that a mail server that hangs holds up nothing else. */
export function startNoticeJobs(runtime: Runtime, stopping: AbortSignal): () => Promise<unknown> {
  const { log, settings } = runtime;
  const { smtpUrl, noticeTenant } = settings;
  let mailer: Mailer | undefined;
  const stops = [
    noticeTenant &&
      repeat(log, "publish notices", PASS_ON_MS, () => publishNotices(runtime, noticeTenant, Date.now())),
    smtpUrl &&
      repeat(log, "mail notices", PASS_ON_MS, async () => {
        mailer ??= await createMailer(smtpUrl, settings);
        await mailNotices(runtime, mailer, Date.now, stopping);
      }),
  ];
  return () => Promise.all(stops.map(async (stop) => stop && stop()));
}
