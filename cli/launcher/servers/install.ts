import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { StartupError } from "@/lib/platform/process/startup-error";
import {
  binFoldersIn,
  findProgram,
  pathFolders,
  SERVER_PACKAGES,
  systemFolders,
  type Program,
} from "./programs";

const IS_ROOT = process.getuid?.() === 0;

/** The servers' account cannot read root's home, so root uses a system folder. */
export const hookhaulHome = () =>
  IS_ROOT
    ? "/var/lib/hookhaul"
    : join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "hookhaul");

const onPath = (tool: string) => pathFolders().some((folder) => existsSync(join(folder, tool)));

/** Returns the path of a server's executable, installing it first if needed. */
export function findOrInstall(program: Program, folders = systemFolders, home = hookhaulHome()): string {
  const programs = join(home, "programs");
  const prefix = join(programs, program.packages.conda.replace("=", "-"));
  const find = () => findProgram(program, [...folders(), ...binFoldersIn(programs, SERVER_PACKAGES)]);
  let found = find();
  for (const commands of installers(program, prefix)) {
    if (found) break;
    console.error(`${program.title} is not installed. Running: ${commands.map(formatCommand).join(" && ")}`);
    if (commands.every(succeeds)) found = find();
  }
  if (found) return found;
  throw new StartupError(`${program.title} is not installed: ${installHint(program)}, then start again.`);
}

/** The install methods that need no password, each a list of commands. */
function installers({ packages }: Program, prefix: string): string[][][] {
  const conda = ["micromamba", "mamba", "conda"].find(onPath);
  const methods = [];
  if (conda) {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    methods.push([[conda, "create", "--yes", "--quiet", "--prefix", prefix, ...channel, packages.conda]]);
  }
  if (!IS_ROOT && onPath("brew")) methods.push([["brew", "install", packages.brew]]);
  if (IS_ROOT && onPath("apt-get")) {
    methods.push([
      ["apt-get", "update", "-qq"],
      ["apt-get", "install", "-qq", "--no-install-recommends", packages.apt],
    ]);
  }
  return methods;
}

function installHint({ packages }: Program): string {
  if (process.platform === "darwin") return `run \`brew install ${packages.brew}\``;
  if (onPath("apt-get") && !IS_ROOT) return `run \`sudo apt-get install ${packages.apt}\``;
  return `run \`conda install --channel conda-forge ${packages.conda}\` or use your system's packages`;
}

const formatCommand = (command: string[]) =>
  command.map((word) => (/^[\w@=./-]+$/.test(word) ? word : `'${word}'`)).join(" ");

function succeeds([tool, ...args]: string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(tool!, args, { env, stdio: ["ignore", 2, 2] }).status === 0;
}
