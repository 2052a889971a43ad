import { listen } from "./listener";
import { SAMPLE_ATTEMPT_RESULTS } from "@/lib/features/demo/attempt-results";
import type { SampleEndpoint } from "@/lib/features/demo/plan";

/** Shared by the live receivers and the sample history. */
const RECEIVERS = {
  healthy: { responseMs: 60, transientFailures: { share: 0.004, cause: "http_500" } },
  slow: { responseMs: 1100, transientFailures: { share: 0.03, cause: "timeout" } },
  flaky: { responseMs: 220, transientFailures: { share: 0.2, cause: "http_500" } },
  down: { responseMs: 40, transientFailures: { share: 0.01, cause: "connection_reset" } },
} satisfies Record<string, Pick<SampleEndpoint, "responseMs" | "transientFailures">>;

type Receiver = keyof typeof RECEIVERS;

export const DOWN_CAUSE = "http_503";

/** An endpoint of the receiver whose name starts `path`. */
export function endpointAt(
  origin: string,
  path: `/${Receiver}/${string}`,
  fields: Pick<SampleEndpoint, "description" | "eventTypes"> & Partial<SampleEndpoint>,
): SampleEndpoint {
  return { url: origin + path, ...RECEIVERS[receiverOf(path)], outages: [], ...fields };
}

/** An unknown path is healthy, so that any endpoint that the user adds works. */
function receiverOf(path: string): Receiver {
  const [, name = ""] = path.split("/");
  return Object.hasOwn(RECEIVERS, name) ? (name as Receiver) : "healthy";
}

/** Returns the receivers' origin. */
export const startReceivers = () =>
  listen((request, response) => {
    const receiver = receiverOf(request.url!);
    const { responseMs, transientFailures } = RECEIVERS[receiver];
    const fails = receiver !== "healthy" && Math.random() < transientFailures.share;
    const { response: sample } =
      SAMPLE_ATTEMPT_RESULTS[receiver === "down" ? DOWN_CAUSE : fails ? transientFailures.cause : "ok"];
    request.resume();
    if (!sample) return;
    const respond = () => response.writeHead(sample.status, sample.headers).end(sample.body);
    setTimeout(respond, responseMs * Math.exp(Math.random() * 2 - 1));
  });
