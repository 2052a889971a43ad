import { publicBaseUrl } from "@/lib/platform/config/base-url";
import { openRuntime, type Runtime } from "@/lib/platform/process/runtime";
import { readSettings, type Settings } from "@/lib/platform/config/settings";
import { operatorActor } from "@/lib/features/auth/actor";
import { createContext, type Caller, type Context } from "@/lib/features/common/service";
import { openStores } from "@/cli/launcher/stores";

export async function withRuntime<Result>(settings: Settings, work: (runtime: Runtime) => Promise<Result>) {
  const runtime = await openRuntime({ ...settings, logLevel: "silent" }, "launcher");
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Works whether or not Hookhaul is running. */
export async function withDatabase<Result>(
  work: (runtime: Runtime) => Promise<Result>,
  purpose: "attach" | "create" = "attach",
): Promise<Result> {
  const stores = await openStores(purpose);
  try {
    return await withRuntime(readSettings(stores.env), work);
  } finally {
    await stores.stop();
  }
}

/** Prints the result and nothing else, so that a script can capture it. */
export async function printFromDatabase(work: (runtime: Runtime) => Promise<string>): Promise<void> {
  console.log(await withDatabase(work));
}

/** Calls use cases with an admin's permissions. */
export function withServices<Result>(work: (caller: Caller, context: Context) => Promise<Result>) {
  return withDatabase((runtime) =>
    work(
      { actor: operatorActor("Command line"), baseUrl: publicBaseUrl(runtime.settings) },
      createContext(runtime),
    ),
  );
}
