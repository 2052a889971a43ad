import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { postgresProgram, redisProgram } from "@/cli/launcher/servers/programs";
import { BIN, scratchFolder } from "./launch";

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function script(path, body) {
  write(path, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
}

afterEach(() => vi.unstubAllEnvs());

test("too old a Node.js gets one sentence", () => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, "node", { value: "20.9.0" })`;
  const { status, stderr } = spawnSync(process.execPath, ["--import", pretend, BIN], { encoding: "utf8" });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^Hookhaul needs Node.js .* this is 20.9.0.\n$/),
  ]);
});

test.each([
  ["nothing is installed", undefined, true],
  ["the lock has changed", "1.0.0", true],
  ["only another platform's package is missing", "2.0.0", false],
])("npm ci runs only when it must: %s", (_state, version, runs) => {
  const cwd = scratchFolder();
  const lock = (packages) => JSON.stringify({ packages });
  const wanted = { "": {}, "node_modules/a": { version: "2.0.0" }, "node_modules/b": { optional: true } };
  write(join(cwd, "package-lock.json"), lock(wanted));
  if (version) write(join(cwd, "node_modules/.package-lock.json"), lock({ "node_modules/a": { version } }));
  script(join(cwd, "npm"), ": > ran");
  expect(spawnSync(process.execPath, [resolve("bin/install.js")], { cwd, env: { PATH: cwd } }).status).toBe(
    0,
  );
  expect(existsSync(join(cwd, "ran"))).toBe(runs);
});

describe("finding servers", () => {
  function machineWithPostgres(...majors) {
    const home = scratchFolder();
    vi.stubEnv("PATH", home);
    const folders = majors.map((major) => join(home, String(major)));
    folders.forEach((folder, index) => {
      script(join(folder, "postgres"), `echo "postgres (PostgreSQL) ${majors[index]}.2"`);
      script(join(folder, "initdb"), "");
    });
    return { home, find: (program) => findOrInstall(program, () => folders, home) };
  }

  test("too old a Postgres is skipped, and existing data gets the major that made it", () => {
    const { find } = machineWithPostgres(14, 17, 16);
    expect(find(postgresProgram())).toMatch(/17\/postgres$/);
    expect(find(postgresProgram(16))).toMatch(/16\/postgres$/);
  });

  test("with no way to install, the error gives a command", () => {
    const { find } = machineWithPostgres(17);
    expect(() => find(postgresProgram(16))).toThrow(/^Postgres 16, which made this data, .* run `.*16.*`/);
  });

  test("without conda, root installs with apt and anybody else with Homebrew", () => {
    const { home, find } = machineWithPostgres();
    for (const tool of ["apt-get", "brew"]) script(join(home, tool), `echo ${tool} "$@" >> ${home}/calls`);
    expect(() => find(redisProgram)).toThrow("is not installed");
    expect(readFileSync(join(home, "calls"), "utf8")).toMatch(
      process.getuid() === 0
        ? /^apt-get update.*\napt-get install .* redis-server\n$/
        : /^brew install valkey\n$/,
    );
  });

  test("a conda tool installs from conda-forge alone, and only once", () => {
    const { home, find } = machineWithPostgres();
    script(join(home, "valkey"), "echo Valkey server v=8.1.0");
    script(
      join(home, "mamba"),
      `echo "$@" >> ${home}/calls; /bin/mkdir -p "$5/bin"; /bin/cp ${home}/valkey "$5/bin/valkey-server"`,
    );
    const prefix = join(home, "programs", "valkey-server");
    expect([find(redisProgram), find(redisProgram)]).toEqual(Array(2).fill(`${prefix}/bin/valkey-server`));
    expect(readFileSync(join(home, "calls"), "utf8")).toBe(
      `create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge valkey-server\n`,
    );
  });
});
