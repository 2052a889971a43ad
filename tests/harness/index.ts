export { createDatabase, sharedServers } from "./databases";
export { startHookhaul, type Hookhaul } from "./hookhaul";
export type { Env, HookhaulProcess } from "./processes";
export { startServers, type ServerControls, type Servers } from "./servers";
