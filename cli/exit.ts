import { StartupError } from "@/lib/infra/startup-error";

export function exitOnStartupError(error: unknown): never {
  if (!(error instanceof StartupError)) throw error;
  if (error.message) console.error(error.message);
  process.exit(1);
}
