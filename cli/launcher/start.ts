import { publicBaseUrl } from "@/lib/platform/config/base-url";
import { readSettings, type Settings } from "@/lib/platform/config/settings";
import { issueSetupLink } from "@/lib/features/auth/sign-in/first-admin";
import { issueFirstAdminKey } from "@/lib/features/auth/api-keys/issue-admin-key";
import { banner } from "./banner";
import { withRuntime } from "@/cli/admin/database";
import { startChild, type Child, type ProcessRole } from "./processes";
import { onStopSignal } from "@/cli/common/signals";
import { openStores } from "./stores";
import { supervise, type Supervised } from "./supervise";

interface Options {
  dev?: boolean;
  /** Runs once the web process serves. */
  beforeWorker?(settings: Settings): Promise<void>;
  /** Gives what is printed once everything runs. */
  welcome?(settings: Settings, dataFolder: string | undefined): Promise<string>;
  beforeStop?(): void;
}

/**
 * Runs everything until a signal asks it to stop, and gives the web process and the worker.
 * A signal before then simply ends this process, which ends all that it has started.
 */
export async function start(options: Options = {}): Promise<Supervised<Child>[]> {
  const { dev, beforeWorker, welcome = showWaysIn, beforeStop } = options;
  const stores = await openStores("run");
  const env: NodeJS.ProcessEnv = dev
    ? { ...stores.env, NODE_ENV: "development", HOOKHAUL_DEV: "1" }
    : { ...stores.env, NODE_ENV: "production" };
  const children: Supervised<Child>[] = [];
  const run = async (role: ProcessRole) => {
    const child = await supervise(`${role} process`, () => startChild(role, env, stores.lifelines()));
    children.push(child);
    return child.current;
  };
  const stop = async () => {
    beforeStop?.();
    await Promise.all(children.map((child) => child.stop()));
    await stores.stop();
  };

  try {
    // One after the other, so that a fault which both would find is reported once.
    const { port } = await run("web");
    // A web process that is started again keeps its address, also under PORT=0.
    env.PORT = String(port);
    const settings = readSettings(env);
    await beforeWorker?.(settings);
    await run("worker");
    const greeting = await welcome(settings, stores.dataFolder);
    onStopSignal(
      () => {
        console.error("\nStopping once the requests under way have finished. Ctrl-C again cuts them short.");
        void stop().then(() => process.exit(0));
      },
      () => children.forEach((child) => child.current.kill()),
    );
    console.log(greeting);
    return children;
  } catch (error) {
    await stop();
    throw error;
  }
}

async function showWaysIn(settings: Settings, dataFolder: string | undefined): Promise<string> {
  const waysIn = await withRuntime(settings, async (runtime) => ({
    newKey: dataFolder ? await issueFirstAdminKey(runtime) : undefined,
    setupLink: await issueSetupLink(runtime.db, publicBaseUrl(settings)),
  }));
  return banner(settings, dataFolder, waysIn);
}
