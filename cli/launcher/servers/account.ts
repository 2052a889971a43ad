import { execFileSync, spawnSync } from "node:child_process";
import { chownSync, mkdirSync, writeFileSync } from "node:fs";

/** Postgres refuses to run as root, so root runs both servers as somebody else. Empty for any other user. */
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
  handOver(path);
}

export function writeServerFile(path: string, content: string): void {
  writeFileSync(path, content, { mode: 0o600 });
  handOver(path);
}

function handOver(path: string): void {
  chownSync(path, serverAccount.uid ?? -1, serverAccount.gid ?? -1);
}
