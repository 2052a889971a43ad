import { spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { connect, createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { StartupError } from "@/lib/platform/process/startup-error";
import { AS_SERVER, serverAccount } from "./servers/account";
import { hookhaulHome } from "./servers/install";
import { dataMajorVersion } from "./servers/postgres";

const secrets = z.object({ masterKey: z.string(), postgresPassword: z.string(), redisPassword: z.string() });
const ports = z.object({ postgres: z.number(), redis: z.number() }).partial();

type Secrets = z.infer<typeof secrets>;
type Ports = z.infer<typeof ports>;

export const dataFolderPath = (setting: string | undefined): string =>
  resolve(setting?.replace(/^~(?=\/|$)/, homedir()) ?? join(hookhaulHome(), "data"));

/** Creates the private servers' folder if it is missing, and returns its real path. */
export function openDataFolder(setting: string | undefined): string {
  const path = dataFolderPath(setting);
  try {
    fs.mkdirSync(path, { recursive: true });
    fs.accessSync(path, fs.constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartupError(
      `Cannot keep data in ${path} (${code}): set HOOKHAUL_DATA_DIR to a folder of yours.`,
    );
  }
  if (serverAccount.uid !== undefined) grantServerAccess(path);
  return fs.realpathSync(path);
}

/** Grants traverse permission only on the folder itself, and only while it is empty. Never changes a parent. */
function grantServerAccess(path: string): void {
  if (fs.readdirSync(path).length === 0) fs.chmodSync(path, 0o711);
  if (spawnSync("/bin/sh", ["-c", 'cd "$0"', path], AS_SERVER).status === 0) return;
  throw new StartupError(
    `Postgres cannot run as root, and no other user can reach ${path}: set HOOKHAUL_DATA_DIR to a folder such as /var/lib/hookhaul/data.`,
  );
}

/** Returns false if another launcher has the lock. The lock is a listening socket, so it ends with its process. */
export async function lockDataFolder(folder: string): Promise<boolean> {
  const name = createHash("sha256").update(folder).digest("hex").slice(0, 16);
  const path = join(tmpdir(), `hookhaul-${name}.sock`);
  const probe = connect(path);
  const connectError = await once(probe, "connect").then(
    () => void probe.destroy(),
    (error: NodeJS.ErrnoException) => error.code,
  );
  if (connectError === "ECONNREFUSED") fs.rmSync(path, { force: true });
  const socket = createServer((client) => client.destroy()).unref();
  try {
    await once(socket.listen(path), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
    throw error;
  }
  process.on("exit", () => socket.close());
  return true;
}

export function readOrMakeSecrets(folder: string): Secrets {
  const file = join(folder, "secrets.json");
  if (fs.existsSync(file)) return readJson(file, secrets, "restore it from a backup");
  if (dataMajorVersion(folder)) {
    throw new StartupError(
      `${file} is missing, and the database beside it needs it: restore it from a backup.`,
    );
  }
  const random = () => randomBytes(32).toString("hex");
  const generated = { masterKey: random(), postgresPassword: random(), redisPassword: random() };
  writeJson(file, generated);
  return generated;
}

export function readPorts(folder: string): Ports {
  const file = join(folder, "ports.json");
  return fs.existsSync(file) ? readJson(file, ports, "delete it") : {};
}

export const writePorts = (folder: string, value: Ports) => writeJson(join(folder, "ports.json"), value);

export const writeSecrets = (folder: string, value: Secrets) =>
  writeJson(join(folder, "secrets.json"), value);

function readJson<Value>(file: string, schema: z.ZodType<Value>, hint: string): Value {
  try {
    return schema.parse(JSON.parse(fs.readFileSync(file, "utf8")));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EACCES")
      throw new StartupError(`${file} belongs to another user: start Hookhaul as that user.`);
    throw new StartupError(`${file} is damaged: ${hint}.`);
  }
}

function writeJson(file: string, value: unknown): void {
  fs.writeFileSync(`${file}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  fs.renameSync(`${file}.new`, file);
}
