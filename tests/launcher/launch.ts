import { spawn } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { descendantsOf, stillRunning } from "@/tests/harness/process-tree";
import { cleanEnvironment } from "@/tests/harness/processes";

export const BIN = resolve("bin/hookhaul.js");

/** Open to the servers' account, and removed after the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hookhaul-launcher-"));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a command in a process group of its own, as a terminal does, with its data and its .env in `folder`. */
export function run(folder, [command, ...args], env = {}) {
  const child = spawn(command, args, {
    cwd: folder,
    env: { ...cleanEnvironment(), HOOKHAUL_DATA_DIR: join(folder, "data"), PORT: "0", ...env },
    detached: true,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = new Promise((done) => child.on("close", (code) => done({ code, ...output })));
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await ended;
  });

  return {
    pid: child.pid,
    output,
    ended,
    async ready() {
      await expect.poll(() => output.stdout.includes("Try it") || child.exitCode !== null).toBe(true);
      expect(output.stdout, output.stderr).toContain("Try it");
      const shown = (pattern) => pattern.exec(output.stdout)?.[1];
      return { url: shown(/running at (\S+)/), key: shown(/Bearer ([^"]+)/), curl: shown(/(curl .*)/) };
    },
    /** Does `act`, then waits until the command and all that it had started have gone. */
    async endBy(act) {
      const tree = [child.pid, ...descendantsOf(child.pid)];
      await act();
      await expect.poll(() => stillRunning(tree)).toEqual([]);
      return ended;
    },
    ctrlC() {
      return this.endBy(() => process.kill(-child.pid, "SIGINT"));
    },
  };
}

export const hookhaul = (folder, command, env) =>
  run(folder, [process.execPath, BIN, ...command.split(" ")], env);

export async function expectRefusal({ ended }, words) {
  const { code, stderr } = await ended;
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(words)]);
  expect(code).toBe(1);
}
