import { renameSync, writeFileSync } from "node:fs";
import { Session } from "node:inspector";

// Loaded before a process's own code. Unlike --cpu-prof, it covers the phase alone: from one SIGUSR2 to the next.
const file = `${process.env.BENCH_PROFILE}.cpuprofile`;
const session = new Session();
let running = false;
session.connect();
session.post("Profiler.enable");

process.on("SIGUSR2", () => {
  running = !running;
  if (running) return session.post("Profiler.start");
  session.post("Profiler.stop", (error, result) => {
    if (error) throw error;
    writeFileSync(`${file}.part`, JSON.stringify(result.profile));
    renameSync(`${file}.part`, file);
  });
});
