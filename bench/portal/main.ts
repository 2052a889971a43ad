import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Command } from "commander";
import { MACHINE, runInterruptibly, logProgress, unlessAborted, wholeNumber } from "@/bench/command";
import { createCleanupScope } from "@/bench/cleanup";
import { formatNumber } from "@/bench/table";
import { startEnvironment } from "./environment";
import { LIMIT_MS, timeAll, timingTable } from "./timing";

const options = new Command("npm run bench:portal --")
  .description(
    "Times the requests of the portal and the admin pages, on 1,000,000 deliveries of 5,000 tenants.",
  )
  .option("--rounds <count>", "times that each request is made", wholeNumber(1, 200), 20)
  .option("--shrink <factor>", "divide deliveries and tenants, for a quick check", wholeNumber(1, 500), 1)
  .option("--json <file>", "where the results go", "test-results/bench-portal.json")
  .parse()
  .opts<{ rounds: number; shrink: number; json: string }>();

await runInterruptibly(async (signal) => {
  await mkdir(dirname(options.json), { recursive: true });
  const { register, stop } = createCleanupScope(signal);
  try {
    logProgress("starting and seeding");
    const starting = startEnvironment(options.shrink, register);
    const { stored, callers } = await unlessAborted(starting, signal);
    logProgress("measuring");
    const timings = await timeAll(callers, options.rounds, signal);
    const results = { options, machine: MACHINE, limitMs: LIMIT_MS, stored, timings };
    await writeFile(options.json, JSON.stringify(results, null, 2));

    const met = timings.filter(({ met }) => met).length;
    const sizes = Object.entries(stored).map(
      ([table, rows]) => `${formatNumber(rows)} ${table.replace("_", " ")}`,
    );
    console.log(`\n${timingTable(timings)}\n\nStored: ${sizes.join(", ")}.`);
    console.log(`${met} of ${timings.length} requests are within ${LIMIT_MS} ms at p95.`);
    console.log(`On ${MACHINE}. Every figure is in ${options.json}.`);
    if (met < timings.length) process.exitCode = 1;
  } finally {
    await stop();
  }
});
