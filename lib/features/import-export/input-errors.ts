import { HookhaulError } from "@/lib/contract/errors";

/** Collects a file's errors, so that one run reports all of them. */
export class InputErrors {
  readonly found: { line: number; field: string; message: string }[] = [];

  add(line: number, message: string, field = ""): void {
    this.found.push({ line, field, message });
  }

  /** If `work` rejects the input, records the error and returns undefined. */
  check<Result>(line: number, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof HookhaulError)) throw error;
      for (const { field, message } of error.errors ?? [{ field: "", message: error.message }]) {
        this.add(line, message, field);
      }
      return undefined;
    }
  }
}
