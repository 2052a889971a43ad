import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Argument, Command } from "commander";
import { buildBundles } from "@/bench/bundles";
import { MACHINE, runInterruptibly, say, wholeNumber } from "@/bench/command";
import { createCleanupScope } from "@/bench/cleanup";
import { StartupError } from "@/lib/platform/process/startup-error";
import { castOf, CONTROL, MOST_TROUBLEMAKERS, TROUBLE_NAMES } from "./casts";
import { harmOf, harmTable, MOST_ADDED, MOST_ADDED_TO_LONGEST_MS, summaryOf } from "./harm";
import { runRound, type Observation, type Pace } from "./round";
import { setStage, type Stage } from "./stage";
import { arrangeVisit, type Visit } from "./visit";

/** At this rate the code is still being optimised after half a minute. */
const WARM_UP_CALMS = 6;

const command = new Command("npm run bench:isolation --")
  .description("Measures what tenants who make trouble add to the latency of the others.")
  .addArgument(
    new Argument("[troubles...]", "who visits").choices(TROUBLE_NAMES).default(TROUBLE_NAMES, "all"),
  )
  .option("--troublemakers <count>", "tenants in each visit", wholeNumber(1, MOST_TROUBLEMAKERS), 1)
  .option("--rounds <count>", "visits of each trouble", wholeNumber(1, 25), 7)
  .option("--seconds <count>", "how long a calm lasts, and a visit at least", wholeNumber(1, 120), 10)
  .option("--rate <count>", "events a second of each kind of bystander", wholeNumber(1, 1000), 50)
  .option("--json <file>", "where the results go", "test-results/bench-isolation.json")
  .parse();
const options = command.opts<Pace & { troublemakers: number; rounds: number; json: string }>();
const names = [...new Set(command.processedArgs[0] as string[]), CONTROL];

/** All before the load begins, since saving an expression or a schema takes a process or a thread too. */
async function arrangeRounds(stage: Stage): Promise<[string, Visit][][]> {
  const rounds = [];
  for (let number = 1; number <= options.rounds; number++) {
    const visits: [string, Visit][] = [];
    // The order changes, so that no trouble keeps step with a recurring job or always follows the same one.
    const rotated = names.map((_, n) => names[(n + number - 1) % names.length]!);
    for (const name of number % 2 ? rotated : rotated.toReversed()) {
      stage.signal.throwIfAborted();
      visits.push([
        name,
        await arrangeVisit(stage, `${name}-${number}`, castOf(name, options.troublemakers)),
      ]);
    }
    rounds.push(visits);
  }
  return rounds;
}

async function measure(stage: Stage): Promise<Record<string, Observation>[]> {
  const arranged = await arrangeRounds(stage);
  say("warming up");
  await runRound(stage, [], { ...options, seconds: options.seconds * WARM_UP_CALMS });
  const rounds = [];
  for (const visits of arranged) {
    say(`round ${rounds.length + 1}/${options.rounds}`);
    const round = await runRound(stage, visits, options);
    for (const name of names) say(summaryOf(harmOf(name, [round[name]!])));
    rounds.push(round);
  }
  return rounds;
}

await runInterruptibly(async (interrupted) => {
  if (process.platform !== "linux") throw new StartupError("The benchmark reads /proc, so run it on Linux.");
  await buildBundles();
  await mkdir(dirname(options.json), { recursive: true });
  const { keep, signal, stop } = createCleanupScope(interrupted);
  let stage: Stage | undefined;
  try {
    say("starting");
    stage = await setStage(keep, signal);
    const rounds = await measure(stage);
    const harms = names.map((name) =>
      harmOf(
        name,
        rounds.map((round) => round[name]!),
      ),
    );
    await writeFile(options.json, JSON.stringify({ options, machine: MACHINE, harms, rounds }, null, 2));
    console.log(`\n${harmTable(harms)}\n`);
    console.log(
      `Pairs are p50 and p99 in ms. At most ${MOST_ADDED.p50Ms} and ${MOST_ADDED.p99Ms} may be added, and ${MOST_ADDED_TO_LONGEST_MS} to the longest.`,
    );
    console.log(`On ${MACHINE}. Every figure is in ${options.json}.`);
    if (!harms.find(({ name }) => name === CONTROL)!.met) {
      console.log(
        "Even harmless tenants miss, so the machine is too full or too unsteady. Try a lower --rate.",
      );
    }
    if (harms.some(({ met }) => !met)) process.exitCode = 1;
  } finally {
    const complaints = stage?.store?.hookhaul.logs();
    if (complaints) console.error(complaints);
    await stop();
  }
});
