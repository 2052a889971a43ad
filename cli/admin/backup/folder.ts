import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { z } from "zod";
import { parseDatabaseUrl } from "@/lib/platform/database/database-url";
import { StartupError } from "@/lib/platform/process/startup-error";

export const backupFiles = (backup: string) => ({
  dump: join(backup, "database.dump"),
  manifest: join(backup, "backup.json"),
  masterKey: join(backup, "master-key"),
});

export const manifest = z.object({
  created_at: z.string(),
  hookhaul: z.string(),
  postgres: z.number(),
  sha256: z.string(),
});

export async function checksumOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

export function requirePrivateDatabase(databaseUrl: string | undefined, tool: string): void {
  if (!databaseUrl) return;
  const { schema } = parseDatabaseUrl(databaseUrl);
  const command = schema && tool === "pg_dump" ? `pg_dump --schema=${schema}` : tool;
  throw new StartupError(
    `This command is for the private database, and DATABASE_URL is set: use ${command} or your provider's backups.`,
  );
}

/** Runs a tool installed beside `postgres`. The password is not an argument, because `ps` shows arguments. */
export async function runTool(postgres: string, tool: string, databaseUrl: string, args: string[]) {
  const url = new URL(databaseUrl);
  const env = { PATH: process.env.PATH, PGPASSWORD: url.password, NODE_ENV: "production" as const };
  url.password = "";
  try {
    await promisify(execFile)(join(dirname(postgres), tool), [`--dbname=${url.href}`, ...args], { env });
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new StartupError(`${tool} failed (${(stderr || message).split("\n")[0]}).`);
  }
}

/** Reports a missing folder, a full disk or a missing permission without a stack trace. */
export function explainFileError(error: unknown, what: string): unknown {
  return (error as NodeJS.ErrnoException).syscall
    ? new StartupError(`Cannot ${what} (${(error as Error).message}).`)
    : error;
}
