import { clockOffsetMs } from "@/lib/platform/process/clock";
import { formatProcessNames, runningProcesses } from "@/lib/platform/process/process-registry";
import { countEncryptedByKey } from "@/lib/platform/crypto/encrypted-columns";
import { version } from "@/package.json";
import { fault, ok, warning, type Check } from "./finding";

const WARNING_OFFSET_MS = 1000;
/** The wrong clock may be Postgres's, and receivers commonly reject a timestamp that is five minutes off. */
const FAULT_OFFSET_MS = 60_000;

export const checkProcesses: Check = async ({ db }) => {
  const running = await runningProcesses(db);
  const [webs, workers] = ["web", "worker"].map(
    (role) => running.filter((each) => each.role === role).length,
  );
  const others = running.filter((each) => each.version !== version);
  if (others.length > 0) {
    const versions = others.map((each) => `${formatProcessNames([each])} has ${each.version}`).join(", ");
    return warning(`This is Hookhaul ${version}, but ${versions}: finish the upgrade.`);
  }
  if (!workers) return (webs ? fault : warning)("No worker is running, so nothing is sent: start one.");
  if (!webs) return warning("No web process is running, so nothing can be published: start one.");
  return ok(
    `${webs} web and ${workers} worker, all Hookhaul ${version}. Node.js here is ${process.versions.node}.`,
  );
};

export const checkClocks: Check = async ({ db }) => {
  const clocks = [
    { name: "this machine", offsetMs: await clockOffsetMs(db) },
    ...(await runningProcesses(db)).map((each) => ({
      name: formatProcessNames([each]),
      offsetMs: each.clockOffsetMs,
    })),
  ];
  const skewed = clocks.filter(({ offsetMs }) => Math.abs(offsetMs) > WARNING_OFFSET_MS);
  if (skewed.length === 0) return ok("All clocks are within a second of Postgres.");
  const descriptions = skewed.map(
    ({ name, offsetMs }) =>
      `${name} is ${Math.round(Math.abs(offsetMs) / 1000)} s ${offsetMs > 0 ? "ahead" : "behind"}`,
  );
  const isHarmful = skewed.some(({ offsetMs }) => Math.abs(offsetMs) > FAULT_OFFSET_MS);
  return (isHarmful ? fault : warning)(
    `Compared with Postgres, ${descriptions.join(", ")}: check NTP on these machines.`,
  );
};

export const checkMasterKeys: Check = async ({ db, vault }) => {
  const [encrypted, running] = [await countEncryptedByKey(db), await runningProcesses(db)];
  const inUse = [...encrypted.keys(), ...running.map(({ keyIds }) => keyIds[0]!)];
  const undecryptable = [...encrypted].filter(([key]) => !vault.keyIds.includes(key));
  if (undecryptable.length > 0) {
    const count = undecryptable.reduce((sum, [, each]) => sum + each, 0);
    return fault(
      `Values encrypted with a key that is not set: ${count}. Set that key as HOOKHAUL_SECRET_PREVIOUS.`,
    );
  }
  const lacking = running.filter(({ keyIds }) => inUse.some((key) => !keyIds.includes(key)));
  if (lacking.length > 0) {
    return fault(
      `These processes lack a key that is in use: ${formatProcessNames(lacking)}. Restart them with both keys.`,
    );
  }

  const [current, previous] = vault.keyIds;
  const outdated = running.filter(({ keyIds }) => keyIds[0] !== current);
  if (outdated.length > 0)
    return warning(`These processes use a different HOOKHAUL_SECRET: ${formatProcessNames(outdated)}.`);
  if (!previous) return ok("HOOKHAUL_SECRET decrypts every stored secret.");
  if (previous !== current && encrypted.has(previous)) {
    return warning(
      `HOOKHAUL_SECRET_PREVIOUS is still needed, for ${encrypted.get(previous)} values: run \`hookhaul reseal\`.`,
    );
  }
  return ok("Nothing is encrypted with HOOKHAUL_SECRET_PREVIOUS, and no process encrypts with it.");
};
