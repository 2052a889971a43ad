import { VIOLATIONS, check, type Violation } from "./checker/check";
import { groupBy, requestsIn, type Logs, type PublishedEvent } from "./logs";
import type { ChaosEnvironment } from "./environment";

export interface Measure {
  label: string;
  value: number;
  unit?: "ms";
  /** Above this, or with nothing measured, the run fails. */
  limit?: number;
  examples?: string[];
}

export interface Scenario {
  title: string;
  /** How many workers run at the start. */
  workers: number;
  play(environment: ChaosEnvironment): Promise<Measure[]>;
}

const EXAMPLES = 5;
const CAUSE_CHARACTERS = 600;

export const noneOf = (label: string, cases: string[]): Measure => ({
  label,
  value: cases.length,
  limit: 0,
  examples: cases.slice(0, EXAMPLES),
});

export const duration = (label: string, value: number, limit?: number): Measure => ({
  label,
  value: Math.round(value),
  unit: "ms",
  limit,
});

/** When each event first reached a receiver. */
export function firstArrivals({ arrivals }: Logs): (event: PublishedEvent) => number {
  const copies = groupBy(arrivals, ({ id }) => id);
  return ({ id }) => Math.min(...(copies.get(id) ?? []).map(({ at }) => at));
}

/** Only the log has the cause of a 500, and the log is discarded after the run. */
function loggedCauses({ hookhaul }: ChaosEnvironment): string[] {
  const lines = hookhaul.logs().match(/^.*"request failed".*$/gm) ?? [];
  return lines.map((line) => line.slice(0, CAUSE_CHARACTERS));
}

/** What every scenario must show, whatever else it measures. */
export function guaranteeMeasures(environment: ChaosEnvironment, logs: Logs): Measure[] {
  const { settings, startedAt, publisher, injector } = environment;
  const { deliveries, explainedDuplicates, stragglers, violations } = check(logs, settings.recordingMs);
  return [
    { label: "Events accepted", value: logs.published.length },
    { label: "Deliveries expected", value: deliveries },
    { label: "Requests received", value: requestsIn(logs.arrivals).length },
    { label: "Duplicates explained by a killed or frozen worker", value: explainedDuplicates },
    { label: "Requests that outlasted such a fault", value: stragglers },
    ...Object.entries(VIOLATIONS).map(([kind, label]) =>
      noneOf(
        label,
        violations[kind as Violation].map(
          ({ endpoint, id, at }) => `${id} to ${endpoint} at ${((at - startedAt) / 1000).toFixed(3)} s`,
        ),
      ),
    ),
    {
      ...noneOf("Error responses to a publish, pull or ack other than 503", publisher.unexpectedErrors),
      examples: [...loggedCauses(environment), ...publisher.unexpectedErrors].slice(0, EXAMPLES),
    },
    noneOf("Processes that crashed or failed to drain", injector.badExits),
  ];
}
