/** Something that the operator must put right. Shown as its one sentence, with no stack trace. */
export class StartupError extends Error {
  override readonly name = "StartupError";
}
