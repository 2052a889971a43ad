import { clockOffsetMs } from "@/lib/platform/process/clock";
import { formatProcessNames, runningProcesses } from "@/lib/platform/process/process-registry";
import { countEncryptedByKey } from "@/lib/platform/crypto/encrypted-columns";
import { version } from "@/package.json";
import { fault, ok, warning, type Check } from "./finding";

const NOTABLE_OFFSET_MS = 1000;
/** The wrong clock may be Postgres's, and receivers commonly refuse a timestamp that is five minutes off. */
const HARMFUL_OFFSET_MS = 60_000;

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
  const off = clocks.filter(({ offsetMs }) => Math.abs(offsetMs) > NOTABLE_OFFSET_MS);
  if (off.length === 0) return ok("All within a second of Postgres.");
  const told = off.map(
    ({ name, offsetMs }) =>
      `${name} is ${Math.round(Math.abs(offsetMs) / 1000)} s ${offsetMs > 0 ? "ahead" : "behind"}`,
  );
  const isHarmful = off.some(({ offsetMs }) => Math.abs(offsetMs) > HARMFUL_OFFSET_MS);
  return (isHarmful ? fault : warning)(`Against Postgres, ${told.join(", ")}: check NTP on these machines.`);
};

export const checkMasterKeys: Check = async ({ db, vault }) => {
  const [sealed, running] = [await countEncryptedByKey(db), await runningProcesses(db)];
  const inUse = [...sealed.keys(), ...running.map(({ keyIds }) => keyIds[0]!)];
  const closed = [...sealed].filter(([key]) => !vault.keyIds.includes(key));
  if (closed.length > 0) {
    const count = closed.reduce((sum, [, each]) => sum + each, 0);
    return fault(`Values under a key that is not set: ${count}. Set that key as HOOKHAUL_SECRET_PREVIOUS.`);
  }
  const lacking = running.filter(({ keyIds }) => inUse.some((key) => !keyIds.includes(key)));
  if (lacking.length > 0) {
    return fault(
      `These lack a key that is in use: ${formatProcessNames(lacking)}. Restart them with both keys.`,
    );
  }

  const [current, previous] = vault.keyIds;
  const behind = running.filter(({ keyIds }) => keyIds[0] !== current);
  if (behind.length > 0)
    return warning(`These run with another HOOKHAUL_SECRET: ${formatProcessNames(behind)}.`);
  if (!previous) return ok("HOOKHAUL_SECRET opens every stored secret.");
  if (previous !== current && sealed.has(previous)) {
    return warning(
      `HOOKHAUL_SECRET_PREVIOUS is still needed, for ${sealed.get(previous)} values: run \`hookhaul reseal\`.`,
    );
  }
  return ok("Nothing is encrypted with HOOKHAUL_SECRET_PREVIOUS, and no process encrypts with it.");
};
