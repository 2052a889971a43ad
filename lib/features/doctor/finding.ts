import type { Runtime } from "@/lib/platform/process/runtime";

export interface Finding {
  /** A fault loses or delays deliveries, or keeps Hookhaul from starting. */
  level: "ok" | "warning" | "fault";
  text: string;
}

export const ok = (text: string): Finding => ({ level: "ok", text });
export const warning = (text: string): Finding => ({ level: "warning", text });
export const fault = (text: string): Finding => ({ level: "fault", text });

/** Returns undefined if the check does not apply. */
export type Check = (target: Pick<Runtime, "settings" | "db" | "vault">) => Promise<Finding | undefined>;
