import { openRuntime, type Runtime } from "@/lib/infra/runtime";
import { readSettings, type Settings } from "@/lib/infra/settings";
import { openStores } from "./stores";

export async function withRuntime<Result>(settings: Settings, work: (runtime: Runtime) => Promise<Result>) {
  const runtime = await openRuntime({ ...settings, logLevel: "silent" }, "launcher");
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Works whether or not Hookhaul is running. It prints the result and nothing else, so that a script can capture it. */
export async function printFromDatabase(work: (runtime: Runtime) => Promise<string>): Promise<void> {
  const stores = await openStores("visit");
  try {
    console.log(await withRuntime(readSettings(stores.env), work));
  } finally {
    await stores.stop();
  }
}
