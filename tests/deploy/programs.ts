import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hookhaulHome, provide } from "@/cli/servers/install";
import { binFoldersIn, systemFolders } from "@/cli/servers/programs";

const PACKAGES = {
  pgbouncer: "pgbouncer",
  promtool: "prometheus",
  weed: "seaweedfs",
  kubectl: "kubernetes-client",
  "kube-apiserver": "kubernetes-server",
  etcd: "etcd",
  "docker-compose": "docker-compose",
};

const PROGRAMS = join(hookhaulHome(), "programs");
const folders = () => [...systemFolders(), "/usr/sbin", ...binFoldersIn(PROGRAMS, /./)];
const isIn = (name: string) => folders().some((folder) => existsSync(join(folder, name)));

/** The path of a program that these tests need. A missing one is installed, from conda-forge or the system's packages. */
export function program(name: keyof typeof PACKAGES): string {
  const wanted = PACKAGES[name];
  if (name === "promtool" && !isIn(name) && isIn("apt-get")) unpackFromDebian(wanted);
  const packages = { conda: wanted, apt: wanted, brew: wanted };
  return provide({ title: name, executables: [name], accepts: () => true, packages }, folders);
}

/** conda-forge's Prometheus has no promtool, and installing Debian's would start a server on every address. */
function unpackFromDebian(name: string): void {
  mkdirSync(PROGRAMS, { recursive: true });
  const cwd = mkdtempSync(join(PROGRAMS, "unpacking-"));
  try {
    if (process.getuid?.() === 0) execFileSync("apt-get", ["update", "-qq"]);
    execFileSync("apt-get", ["download", "-qq", name], { cwd, stdio: "pipe" });
    execFileSync("dpkg-deb", ["--extract", readdirSync(cwd)[0]!, "."], { cwd });
    renameSync(join(cwd, "usr"), join(PROGRAMS, name));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
