import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readEnvFile } from "@/cli/common/env-file";
import { scratchFolder } from "./launch";

function read(content) {
  const path = join(scratchFolder(), ".env");
  writeFileSync(path, content);
  return readEnvFile(path);
}

const CLEAN = "PORT=4000\nHOST=::1\n";

test.each([
  ["clean", CLEAN],
  ["with a byte order mark", `\uFEFF${CLEAN}`],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with quotes", `PORT="4000"\nHOST='::1'`],
  ["with export", "export PORT=4000\nexport HOST=::1"],
  ["with comments and spaces", "# ours, café\n\n  PORT = 4000  # not 3000\nHOST=::1 \n"],
])("a .env %s gives the same settings", (_form, content) => {
  expect(read(content)).toEqual({ PORT: "4000", HOST: "::1" });
});

test("a quoted value may hold # and span lines, and other programs' variables pass", () => {
  expect(read(`HOOKHAUL_ENDPOINT_DEFAULTS='{\r\n  "timeout_ms": 5000\r\n}'\r\nOTHER="a#b"`)).toEqual({
    HOOKHAUL_ENDPOINT_DEFAULTS: '{\n  "timeout_ms": 5000\n}',
    OTHER: "a#b",
  });
});

test.each([
  ["in UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "save it as UTF-8"],
  ["in UTF-16 with no mark", Buffer.from(CLEAN, "utf16le"), "saved as UTF-8"],
  ["with a line that sets nothing", "PORT=4000\nHOST ::1", "Line 2 of .env is not a setting"],
  [
    "with a misspelled name",
    "HOOKHAUL_ALLOW_NETWORK=10.0.0.0/8",
    "HOOKHAUL_ALLOW_NETWORK, which is not a setting",
  ],
  ["with a name in lower case", "port=4000", "write PORT"],
  ["with a color that # would turn into a comment", "HOOKHAUL_BRAND_COLOR=#ff0000", "quote the value"],
  ["with a secret that # would truncate", "HOOKHAUL_SECRET=first#second", "quote the value"],
])("a .env %s is rejected", (_form, content, message) => {
  expect(() => read(content)).toThrow(message);
});
