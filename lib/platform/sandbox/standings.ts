import { LRUCache } from "lru-cache";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import type { Report } from "./protocol";

/** What a task takes beyond these puts its tenant in debt, for `DEBT_FACTOR` times as long. */
const FREE_MS = 5;
const FREE_BYTES_PER_MS = 50_000;
const DEBT_FACTOR = 100;
/** Enough for a pause to collect garbage. */
const CREDIT_MS = 5000;
const LONGEST_MS = 60_000;

const COSTLY_MS = TRANSFORMATION_LIMITS.cpuMs / 2;
/** Taking this much uses up a process that the next tenant must wait to have replaced. */
const COSTLY_MIB = TRANSFORMATION_LIMITS.memoryMib / 4;

export type Standing = "quick" | "slow" | "costly" | "runaway";

const CLEAN = { paidOffAt: 0, costlyUntil: 0, runawayUntil: 0 };

/** Sorts tenants by what their tasks have lately taken. A sum leaves no cost just under a limit to go unnoticed. */
export class Standings {
  private readonly records = new LRUCache<number, typeof CLEAN>({ max: 10_000 });

  of(tenantId: number, now: number): Standing {
    const { paidOffAt, costlyUntil, runawayUntil } = this.records.get(tenantId) ?? CLEAN;
    if (runawayUntil > now) return "runaway";
    return costlyUntil > now ? "costly" : paidOffAt > now + CREDIT_MS ? "slow" : "quick";
  }

  charge(
    tenantId: number,
    { cpuMs, grownMib }: Pick<Report, "cpuMs" | "grownMib">,
    inputBytes: number,
    now: number,
  ): void {
    const isCostly = cpuMs >= COSTLY_MS || grownMib >= COSTLY_MIB;
    const excessMs = Math.max(cpuMs - FREE_MS - inputBytes / FREE_BYTES_PER_MS, 0);
    if (!isCostly && excessMs === 0) return;
    const isRunaway = cpuMs >= TRANSFORMATION_LIMITS.cpuMs || grownMib >= TRANSFORMATION_LIMITS.memoryMib;
    const { paidOffAt, costlyUntil, runawayUntil } = this.records.get(tenantId) ?? CLEAN;
    this.records.set(tenantId, {
      paidOffAt: Math.min(Math.max(paidOffAt, now) + excessMs * DEBT_FACTOR, now + LONGEST_MS),
      costlyUntil: isCostly ? now + LONGEST_MS : costlyUntil,
      runawayUntil: isRunaway ? now + LONGEST_MS : runawayUntil,
    });
  }
}
