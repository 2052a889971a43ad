import { FAULT_KINDS, type FaultKind } from "./logs";
import { Random } from "./random";

export interface PlannedFault {
  kind: FaultKind;
  /** Which of the two web or worker processes. 0 for a server. */
  slot: number;
  dueInMs: number;
  /** How long the target stays frozen, or dead before it is started again. */
  lastsMs: number;
}

/** The minimum and maximum duration of a fault, in leases. */
const LENGTHS: Partial<Record<FaultKind, [number, number]>> = {
  "worker SIGKILL": [0, 0.3],
  "worker SIGSTOP": [1.4, 1.8],
  "web SIGKILL": [0, 0.3],
  "Redis frozen": [0.3, 1],
  "Redis killed": [0.2, 1],
  "Postgres crashed": [0, 0.3],
  "Postgres frozen": [0.2, 1.3],
};
const AVERAGE_GAP_LEASES = 0.36;
const RESTART_MS = 1500;

const partOf = (kind: FaultKind) => kind.split(" ")[0]!;
/** Faults on one target follow each other; those on different targets overlap freely. */
export const targetOf = ({ kind, slot }: Pick<PlannedFault, "kind" | "slot">) => `${partOf(kind)} ${slot}`;

/** Every ten faults include each kind once. Processes alternate, because the worker that has run longest owns the most lanes. */
export function planFaults(seed: number, count: number, leaseMs: number): PlannedFault[] {
  const random = new Random(seed, "faults");
  const rounds = Array.from({ length: Math.ceil(count / FAULT_KINDS.length) }, () =>
    random.shuffled(FAULT_KINDS),
  );
  const hits: Record<string, number> = { worker: 0, web: 0 };
  const freeAt = new Map<string, number>();
  let clock = RESTART_MS;
  return rounds
    .flat()
    .slice(0, count)
    .map((kind) => {
      const slot = partOf(kind) in hits ? hits[partOf(kind)]!++ % 2 : 0;
      const target = targetOf({ kind, slot });
      const lastsMs = leaseMs * random.between(...(LENGTHS[kind] ?? [0, 0]));
      clock += leaseMs * random.between(0, 2 * AVERAGE_GAP_LEASES);
      const dueInMs = Math.max(clock, freeAt.get(target) ?? 0);
      freeAt.set(target, dueInMs + lastsMs + RESTART_MS);
      return { kind, slot, dueInMs, lastsMs };
    })
    .sort((a, b) => a.dueInMs - b.dueInMs);
}

/** How long traffic must last for every fault to meet it. */
export const spanOf = (faults: PlannedFault[]) =>
  Math.max(0, ...faults.map(({ dueInMs, lastsMs }) => dueInMs + lastsMs)) + 2 * RESTART_MS;
