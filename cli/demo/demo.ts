import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { bannerOf } from "@/cli/launcher/banner";
import { LOOPBACK } from "@/cli/launcher/servers/ports";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { start } from "@/cli/launcher/start";
import { localUrl } from "@/lib/platform/config/base-url";
import { SETTING_NAMES } from "@/lib/platform/config/settings";
import { createClient } from "@/sdk";
import { startReceivers } from "./receivers";
import { createSampleOutbox } from "@/lib/features/demo/outbox";
import { seedSample } from "@/lib/features/demo/seed";
import { DEMO_ADMIN, serveSignInLink } from "./sign-in";
import { demoTenants, SHOWCASE_TENANT } from "./tenants";
import { startTraffic } from "./traffic";

const EVENTS_IN_HISTORY = 16_000;
const PORTAL_LINK_TTL_S = 30 * 24 * 3600;

const randomSecret = () => randomBytes(24).toString("hex");

/** Uses temporary servers, so that every run has a week of history that ends now. */
export async function startDemo(): Promise<void> {
  const folder = await createTemporaryFolder("demo");
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const key = randomSecret();
  for (const name of Object.keys(process.env)) {
    if (name !== "PORT" && (SETTING_NAMES.includes(name) || name.startsWith("PG"))) delete process.env[name];
  }
  Object.assign(process.env, {
    HOST: LOOPBACK,
    HOOKHAUL_DATA_DIR: folder,
    HOOKHAUL_ALLOW_NETWORKS: `${LOOPBACK}/32`,
    HOOKHAUL_ADMIN_KEY: key,
    HOOKHAUL_ADMIN_EMAIL: DEMO_ADMIN,
    HOOKHAUL_ADMIN_PASSWORD: randomSecret(),
    HOOKHAUL_BRAND_NAME: "Hookhaul demo",
    // A line for each attempt would soon push the links off the screen.
    HOOKHAUL_LOG_LEVEL: "error",
  });

  const receivers = await startReceivers();
  const plan = { events: EVENTS_IN_HISTORY, tenants: demoTenants(receivers) };
  let stopTraffic = () => {};
  await start({
    async beforeWorker(settings) {
      console.error("Writing a week of sample history");
      await seedSample(settings, plan);
    },
    async welcome(settings) {
      const url = localUrl(settings);
      const api = createClient({ url, key });
      stopTraffic = await startTraffic(api, await createSampleOutbox(settings.databaseUrl), plan);
      const portal = await api.tenants.createPortalLink({
        id: SHOWCASE_TENANT,
        expires_in_s: PORTAL_LINK_TTL_S,
      });
      return bannerOf(`The Hookhaul demo is running at ${url}`, {
        "Sign in": `${await serveSignInLink(settings)}  (as an admin)`,
        Portal: `${portal.url}  (as a customer)`,
        Receivers: `${receivers}/healthy, /slow, /flaky and /down`,
        Data: "samples only, and gone when you stop the demo with Ctrl-C",
        "Try it": `curl -H "Authorization: Bearer ${key}" ${url}/v1/tenants`,
      });
    },
    beforeStop: () => stopTraffic(),
  });
}
