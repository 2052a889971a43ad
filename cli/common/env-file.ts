import { existsSync, readFileSync } from "node:fs";
import { parse, populate } from "dotenv";
import { SETTING_NAMES } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";

/** dotenv truncates an unquoted value, such as a password, at `#`. */
const UNQUOTED_HASH = /^[^#=]+=(\s*[^\s"'`#][^#]*(?<=\S))?#/;

/** Variables that are already set take precedence. */
export function loadEnvFile(): void {
  if (existsSync(".env")) populate(process.env, readEnvFile(".env"));
}

export function readEnvFile(path: string): Record<string, string> {
  const text = readText(path);
  const settings = parse(text);
  const continued = Object.values(settings).flatMap((value) => value.split("\n").slice(1));
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (continued.includes(line) || continued.includes(line.replace(/["'`]\s*(#.*)?$/, ""))) return;
    const error = findLineError(line);
    if (error) throw new StartupError(`Line ${index + 1} of .env ${error}.`);
  });
  return settings;
}

function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof TypeError)
      throw new StartupError("The file .env is not UTF-8 text: save it as UTF-8.");
    throw new StartupError(`Cannot read .env (${(error as Error).message}).`);
  }
}

/** Finds mistakes that dotenv ignores. The line is never shown, since it may contain a secret. */
function findLineError(line: string): string | undefined {
  if (/^\s*(#|$)/.test(line)) return undefined;
  const [name] = Object.keys(parse(line));
  if (!name) return "is not a setting: write NAME=value, in a file saved as UTF-8";
  if (UNQUOTED_HASH.test(line))
    return `has a # inside ${name}: quote the value, or put a space before a comment`;
  if (SETTING_NAMES.includes(name)) return undefined;
  if (SETTING_NAMES.includes(name.toUpperCase())) return `sets ${name}: write ${name.toUpperCase()}`;
  return /^hookhaul_/i.test(name)
    ? `sets ${name}, which is not a setting: .env.example lists the valid names`
    : undefined;
}
