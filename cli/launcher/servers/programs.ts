import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { AS_SERVER } from "./account";

/** A server that Hookhaul can run, and what the package managers call it. */
export interface Program {
  title: string;
  executables: string[];
  accepts(path: string, version: { major: number; minor: number }): boolean;
  packages: { conda: string; brew: string; apt: string };
}

const OLDEST_POSTGRES = 15;
const POSTGRES_TO_INSTALL = 17;

/** Any supported Postgres, or the one major version that existing data needs. */
export const postgresProgram = (needed?: number): Program => ({
  title: needed ? `Postgres ${needed}, which made this data,` : `Postgres ${OLDEST_POSTGRES} or later`,
  executables: ["postgres"],
  accepts: (path, { major }) =>
    (needed ? major === needed : major >= OLDEST_POSTGRES) && existsSync(join(dirname(path), "initdb")),
  packages: {
    conda: needed ? `postgresql=${needed}` : "postgresql",
    brew: `postgresql@${needed ?? POSTGRES_TO_INSTALL}`,
    apt: needed ? `postgresql-${needed}` : "postgresql",
  },
});

export const redisProgram: Program = {
  title: "Redis 6.2 or later, or Valkey,",
  executables: ["valkey-server", "redis-server"],
  accepts: (_path, { major, minor }) => major > 6 || (major === 6 && minor >= 2),
  packages: { conda: "valkey-server", brew: "valkey", apt: "redis-server" },
};

export const pathFolders = () => (process.env.PATH ?? "").split(delimiter).filter(Boolean);

/** The `bin` folders of whatever is installed in `parent` under a matching name, newest first. */
export const binFoldersIn = (parent: string, names: RegExp) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => names.test(name))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(parent, name, "bin"));

export const SERVER_PACKAGES = /^(postgresql|valkey|redis)/;
const HOMEBREW_PREFIXES = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

/** PATH, then where Debian, Red Hat and Homebrew keep servers that are not on it. */
export const systemFolders = () => [
  ...pathFolders(),
  ...binFoldersIn("/usr/lib/postgresql", /^\d+$/),
  ...binFoldersIn("/usr", /^pgsql-\d+$/),
  ...HOMEBREW_PREFIXES.flatMap((prefix) => binFoldersIn(join(prefix, "opt"), SERVER_PACKAGES)),
];

/** Asks each candidate for its version as the servers' account, which also shows that the account can run it. */
export function findProgram(program: Program, folders: string[]): string | undefined {
  return folders
    .flatMap((folder) => program.executables.map((name) => join(folder, name)))
    .filter((path) => existsSync(path))
    .map(resolveExecutable)
    .find((path) => {
      const { stdout } = spawnSync(path, ["--version"], { ...AS_SERVER, encoding: "utf8" });
      const [, major, minor = 0] = /(\d+)(?:\.(\d+))?/.exec(stdout ?? "") ?? [];
      return program.accepts(path, { major: Number(major), minor: Number(minor) });
    });
}

/** A symlink to postgres may have no initdb beside it. Redis's symlink is kept, since its name selects its mode. */
const resolveExecutable = (path: string) => (path.endsWith("postgres") ? realpathSync(path) : path);
