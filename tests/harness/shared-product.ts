import { startHookhaul } from "./hookhaul";

export const SHARED_PRODUCT_VARIABLE = "TEST_SHARED_PRODUCT";

/** Starts the Hookhaul that `useSharedProduct` returns. Vitest runs this once, after the shared servers are up. */
export default async function setUp(): Promise<() => Promise<void>> {
  const { url, adminKey, settings, databaseUrl, webs, stop } = await startHookhaul({
    webs: 2,
    workers: 2,
    discardLogs: true,
  });
  process.env[SHARED_PRODUCT_VARIABLE] = JSON.stringify({ url, adminKey, settings, databaseUrl, webs });
  return stop;
}
