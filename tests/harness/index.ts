export { createDatabase, sharedServers, type TestDatabase } from "./databases";
export { startHookhaul, type Hookhaul, type HookhaulOptions } from "./hookhaul";
export type { Env, HookhaulProcess } from "./processes";
export { startServers, type ServerControls, type Servers } from "./servers";
