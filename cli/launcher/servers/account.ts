import { execFileSync, spawnSync } from "node:child_process";
import { chownSync, mkdirSync, writeFileSync } from "node:fs";

/** Postgres does not run as root, so root runs both servers as an unprivileged user. Empty for other users. */
export const serverAccount: { uid?: number; gid?: number } = process.getuid?.() === 0 ? unprivileged() : {};

function unprivileged() {
  const name = spawnSync("id", ["postgres"]).status === 0 ? "postgres" : "nobody";
  const id = (flag: string) => Number(execFileSync("id", [flag, name], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** The servers see none of the launcher's settings. Without a locale, Postgres fails to start on macOS. */
export const AS_SERVER = {
  ...serverAccount,
  cwd: "/",
  env: { PATH: process.env.PATH, LC_ALL: "C", NODE_ENV: "production" as const },
};

export function makeServerFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chownToServerAccount(path);
}

export function writeServerFile(path: string, content: string): void {
  writeFileSync(path, content, { mode: 0o600 });
  chownToServerAccount(path);
}

function chownToServerAccount(path: string): void {
  chownSync(path, serverAccount.uid ?? -1, serverAccount.gid ?? -1);
}
