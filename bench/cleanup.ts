import { setMaxListeners } from "node:events";

interface Resource {
  stop(): Promise<unknown>;
}

/** Registers a resource to be stopped with the scope. */
export type RegisterCleanup = <Registered extends Resource>(resource: Registered) => Registered;

/** `stop` aborts `signal`, and then stops the resources from the newest to the oldest. */
export function createCleanupScope(interrupted: AbortSignal) {
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  setMaxListeners(0, signal);
  const resources: Resource[] = [];
  const register: RegisterCleanup = (resource) => (resources.unshift(resource), resource);
  async function stop(): Promise<void> {
    over.abort();
    for (const resource of resources) await resource.stop();
  }
  return { register, signal, stop };
}
