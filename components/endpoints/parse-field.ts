import { invalidField } from "@/lib/contract/errors";
import { RawJson } from "@/sdk";

/** Returns undefined for a blank field. */
export function parseField(name: string, text: string): RawJson | undefined {
  try {
    return text.trim() ? RawJson.parse(text) : undefined;
  } catch (error) {
    throw invalidField(name, `The value is not valid JSON: ${(error as Error).message}.`);
  }
}
