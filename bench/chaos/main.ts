import { writeFile } from "node:fs/promises";
import { Command, Option } from "commander";
import { MACHINE, runInterruptibly, wholeNumber } from "@/bench/command";
import { describe, evaluateMeasures, resultTable, type ScenarioResult } from "./report";
import { buildSabotagedWorker, SABOTAGES, type Sabotage } from "./sabotage";
import { faults } from "./scenarios/faults";
import { holds } from "./scenarios/holds";
import { neighbours } from "./scenarios/neighbours";
import { noRedis } from "./scenarios/no-redis";
import { restarts } from "./scenarios/restarts";
import { takeover } from "./scenarios/takeover";
import { withEnvironment } from "./environment";

const SCENARIOS = { faults, restarts, takeover, "no-redis": noRedis, neighbours, holds };
const RECORDING_MS = 1000;
const BUSY_RECORDING_MS = 10_000;

interface Options {
  scenario: (keyof typeof SCENARIOS)[];
  seed?: number[];
  events: number;
  faults: number;
  leaseMs: number;
  busyMachine?: true;
  sabotage?: Sabotage;
  json?: string;
}

const names = Object.keys(SCENARIOS);
const options = new Command("npm run chaos --")
  .description("Injects faults into a temporary Hookhaul under traffic, and checks its delivery guarantees.")
  .addOption(new Option("--scenario <names...>", "what to run").choices(names).default(names, "all"))
  .option("--seed <numbers...>", "one run for each (default: 1)", (text, earlier: number[] = []) => [
    ...earlier,
    wholeNumber(0, 2 ** 32)(text),
  ])
  .option("--events <count>", "events to publish, and the backlog's size", wholeNumber(100, 1e6), 100_000)
  .option("--faults <count>", "faults to inject", wholeNumber(0, 1000), 50)
  .option("--lease-ms <ms>", "the workers' lease, which also paces faults", wholeNumber(2000, 60_000), 10_000)
  .option("--busy-machine", "check no latencies, and allow 10 s for recording a response")
  .addOption(new Option("--sabotage <kind>", "run a broken worker").choices(Object.keys(SABOTAGES)))
  .option("--json <file>", "also write the report there")
  .parse()
  .opts<Options>();

async function run(seed: number, workerBundle: string | undefined, signal: AbortSignal) {
  const recordingMs = options.busyMachine ? BUSY_RECORDING_MS : RECORDING_MS;
  const settings = { ...options, seed, recordingMs, workerBundle };
  const outcomes: ScenarioResult[] = [];
  for (const scenario of options.scenario) {
    const { title, workers, play } = SCENARIOS[scenario];
    console.error(`\nSeed ${seed}: ${title}`);
    const measures = await withEnvironment(settings, workers, signal, play);
    outcomes.push({
      scenario,
      title,
      measures: measures.map((each) => evaluateMeasures(each, !options.busyMachine)),
    });
    console.log(describe(outcomes.at(-1)!));
  }
  return { seed, outcomes };
}

await runInterruptibly(async (signal) => {
  const workerBundle = options.sabotage && (await buildSabotagedWorker(options.sabotage));
  const runs = [];
  for (const seed of options.seed ?? [1]) runs.push(await run(seed, workerBundle, signal));

  const violations = runs.flatMap(({ seed, outcomes }) =>
    outcomes.flatMap(({ scenario, measures }) =>
      measures
        .filter(({ violated }) => violated)
        .map(({ label, examples = [] }) =>
          [`${label} (${scenario}, seed ${seed})`, ...examples.slice(0, 1)].join(", such as "),
        ),
    ),
  );
  console.log(`\n${resultTable(runs)}\n\nOn ${MACHINE}.`);
  console.log(violations.length > 0 ? `FAILED: ${violations.join("; ")}` : "Passed: no violations.");
  if (options.json)
    await writeFile(options.json, JSON.stringify({ options, machine: MACHINE, violations, runs }, null, 2));
  process.exitCode = violations.length > 0 ? 1 : 0;
});
