import { invalidField } from "@/lib/contract/errors";
import { RawJson } from "@/sdk";

/** The JSON that was typed into a field, if any. */
export function parseField(name: string, text: string): RawJson | undefined {
  try {
    return text.trim() ? RawJson.parse(text) : undefined;
  } catch (error) {
    throw invalidField(name, `This is not valid JSON: ${(error as Error).message}.`);
  }
}
