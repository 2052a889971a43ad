import type { SchemaJob } from "./protocol";
import { SchemaThread } from "./thread";

export const VALIDATION_TIMEOUT_S = 2;
const QUICK_BYTES = 256 * 1024;
/** On a busy machine even a cheap check can miss its time. */
const QUICK_GOES = 3;

const quick = new SchemaThread({ limitMs: 10, compileMs: 50, debtFactor: 500, creditMs: 15_000 });
/** For what is only large, which must not wait for what is endless. */
const roomy = new SchemaThread({ limitMs: 250, compileMs: 1000, debtFactor: 100, creditMs: 30_000 });
const patient = new SchemaThread({
  limitMs: VALIDATION_TIMEOUT_S * 1000,
  // All the versions of a type can be new to it at once.
  compileMs: 120_000,
  debtFactor: 10,
  creditMs: 5000,
  isShared: true,
});

/** A check that one thread does not finish starts again in the next, so it holds up the cheaper ones only briefly. */
export async function runValidation(job: SchemaJob<"check">) {
  // Starting a thread takes a core for a moment, and a tenant is not to choose that moment for the others.
  roomy.keepReady();
  patient.keepReady();
  for (let go = 0; go < QUICK_GOES && job.size <= QUICK_BYTES; go++) {
    const outcome = await quick.run(job);
    if (outcome.is === "done" || outcome.is === "refused") return outcome;
    if (outcome.is === "turned_away" || outcome.isKnown) break;
  }
  const outcome = await roomy.run(job);
  return outcome.is === "done" || outcome.is === "refused" ? outcome : patient.run(job);
}
