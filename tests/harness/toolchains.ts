import { execFile } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { hookhaulHome, findOrInstall } from "@/cli/launcher/servers/install";
import { binFoldersIn, systemFolders } from "@/cli/launcher/servers/programs";

/** The system's folders, then those of a package that the tests have installed. */
export const foldersWith = (conda: string) => () => [
  ...systemFolders(),
  ...binFoldersIn(join(hookhaulHome(), "programs"), new RegExp(`^${conda}`)),
];

/** Gives a function that runs commands in `cwd` with a language's toolchain, which is installed first if it is missing. */
export function toolchain(
  executable: string,
  packages: { conda: string; apt: string; brew: string },
  cwd: string,
) {
  const path = findOrInstall(
    { title: executable, executables: [executable], accepts: () => true, packages },
    foldersWith(packages.conda),
  );
  const PATH = dirname(path) + delimiter + process.env.PATH;
  return async (command: string, args: string[], env = {}) => {
    const options = { cwd, env: { ...process.env, PATH, ...env }, maxBuffer: Infinity };
    return (await promisify(execFile)(command, args, options)).stdout;
  };
}

/** A folder that `install` fills once for each version of a package. */
export async function cached(name: string, install: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(hookhaulHome(), "clients", name.replace(/[^\w.-]+/g, "-"));
  const marker = join(folder, ".installed");
  if (existsSync(marker)) return folder;
  mkdirSync(folder, { recursive: true });
  await install(folder);
  writeFileSync(marker, "");
  return folder;
}

export const maven = (cwd: string) => toolchain("mvn", { conda: "maven", apt: "maven", brew: "maven" }, cwd);
