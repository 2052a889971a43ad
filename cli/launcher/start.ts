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
  /** Runs once the web process is ready. */
  beforeWorker?(settings: Settings): Promise<void>;
  /** Returns the text to print once everything is running. */
  welcome?(settings: Settings, dataFolder: string | undefined): Promise<string>;
  beforeStop?(): void;
}

/**
 * Runs everything until a stop signal, and returns the web process and the worker. A signal during startup ends
 * this process, which stops everything that it has started.
 */
export async function start(options: Options = {}): Promise<Supervised<Child>[]> {
  const { dev, beforeWorker, welcome = bannerWithCredentials, beforeStop } = options;
  const stores = await openStores("run");
  const env: NodeJS.ProcessEnv = dev
    ? { ...stores.env, NODE_ENV: "development", HOOKHAUL_DEV: "1" }
    : { ...stores.env, NODE_ENV: "production" };
  const children: Supervised<Child>[] = [];
  const run = async (role: ProcessRole) => {
    const child = await supervise(`${role} process`, () => startChild(role, env, stores.keepAlivePipes()));
    children.push(child);
    return child.current;
  };
  const stop = async () => {
    beforeStop?.();
    await Promise.all(children.map((child) => child.stop()));
    await stores.stop();
  };

  try {
    // Started in sequence, so that an error that affects both is reported once.
    const { port } = await run("web");
    // A restarted web process keeps its port, even with PORT=0.
    env.PORT = String(port);
    const settings = readSettings(env);
    await beforeWorker?.(settings);
    await run("worker");
    const greeting = await welcome(settings, stores.dataFolder);
    onStopSignal(
      () => {
        console.error(
          "\nStopping once the requests in progress have finished. Press Ctrl-C again to abort them.",
        );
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

async function bannerWithCredentials(settings: Settings, dataFolder: string | undefined): Promise<string> {
  const credentials = await withRuntime(settings, async (runtime) => ({
    newKey: dataFolder ? await issueFirstAdminKey(runtime) : undefined,
    setupLink: await issueSetupLink(runtime.db, publicBaseUrl(settings)),
  }));
  return banner(settings, dataFolder, credentials);
}
