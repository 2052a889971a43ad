/** A problem that the operator must fix. Only the message is shown, with no stack trace. */
export class StartupError extends Error {
  override readonly name = "StartupError";
}
