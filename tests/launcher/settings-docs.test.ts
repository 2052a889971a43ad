import { readFileSync } from "node:fs";
import { parse } from "dotenv";
import { expect, test } from "vitest";
import { parseEnvironment, SETTING_NAMES } from "@/lib/platform/config/settings";

const example = readFileSync(".env.example", "utf8");
const uncommented = parse(example.replace(/^# (?=[A-Z_]+=)/gm, ""));

test("the table in docs/running.md lists every setting and no other", () => {
  const rows = readFileSync("docs/running.md", "utf8").matchAll(/^\| `([A-Z_]+)` +\|/gm);
  expect([...rows].map(([, name]) => name).sort()).toEqual(SETTING_NAMES.toSorted());
});

test(".env.example has a valid line for every setting, and a copy of it changes nothing", () => {
  expect(Object.keys(uncommented).sort()).toEqual(SETTING_NAMES.toSorted());
  expect(() => parseEnvironment(uncommented)).not.toThrow();
  expect(parse(example)).toEqual({});
});
