import { listen } from "./listener";
import { ENDINGS } from "./sample/failures";
import type { SampleEndpoint } from "./sample/plan";

/** How each receiver behaves, live and in the history alike. */
const RECEIVERS = {
  healthy: { replyMs: 60, hiccups: { share: 0.004, cause: "http_500" } },
  slow: { replyMs: 1100, hiccups: { share: 0.03, cause: "timeout" } },
  flaky: { replyMs: 220, hiccups: { share: 0.2, cause: "http_500" } },
  down: { replyMs: 40, hiccups: { share: 0.01, cause: "connection_reset" } },
} satisfies Record<string, Pick<SampleEndpoint, "replyMs" | "hiccups">>;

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

/** A path that names none is healthy, so that any endpoint which somebody adds works. */
function receiverOf(path: string): Receiver {
  const [, name = ""] = path.split("/");
  return Object.hasOwn(RECEIVERS, name) ? (name as Receiver) : "healthy";
}

/** Gives their origin. */
export const startReceivers = () =>
  listen((request, response) => {
    const receiver = receiverOf(request.url!);
    const { replyMs, hiccups } = RECEIVERS[receiver];
    const fails = receiver !== "healthy" && Math.random() < hiccups.share;
    const { reply } = ENDINGS[receiver === "down" ? DOWN_CAUSE : fails ? hiccups.cause : "ok"];
    request.resume();
    if (!reply) return;
    const answer = () => response.writeHead(reply.status, reply.headers).end(reply.body);
    setTimeout(answer, replyMs * Math.exp(Math.random() * 2 - 1));
  });
