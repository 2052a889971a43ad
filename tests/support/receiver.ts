import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";

/**
 * A receiver on loopback, closed when the test ends.
 *
 * `answer(request, response)` gives a status or `{status, headers, body}`, and may be async or replaced later.
 * If it gives nothing, the response is left to it.
 */
export async function startReceiver(answer = () => 200) {
  const server = createServer(async (incoming, response) => {
    receiver.mostAtOnce = Math.max(receiver.mostAtOnce, ++receiver.inFlight);
    let open = true;
    const leave = () => {
      if (open) receiver.inFlight--;
      open = false;
    };
    response.on("close", leave);
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request = {
      method: incoming.method,
      target: incoming.url,
      headers: incoming.headers,
      body,
      at: Date.now(),
      id: incoming.headers["webhook-id"],
      attempt: Number(incoming.headers["webhook-attempt"]),
      get json() {
        return JSON.parse(body.toString());
      },
      /** The text of the envelope's last member. */
      get rawData() {
        const text = body.toString();
        const { data: _data, ...rest } = this.json;
        const start = rest.metadata ? text.lastIndexOf('},"data":') + 1 : text.indexOf(',"data":');
        return text.slice(start + ',"data":'.length, -1);
      },
      verify: (secret) => new Webhook(secret).verify(body, incoming.headers),
    };
    receiver.requests.push(request);
    const answered = await receiver.answer(request, response);
    if (answered === undefined) return;
    const reply = typeof answered === "number" ? { status: answered } : answered;
    request.status = reply.status;
    leave();
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const receiver = {
    answer,
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}/hooks`,
    requests: [],
    inFlight: 0,
    mostAtOnce: 0,
    /** Those that were answered with a 2xx. */
    get accepted() {
      return receiver.requests.filter(({ status }) => status < 300);
    },
    async received(count) {
      await expect.poll(() => receiver.requests.length).toBeGreaterThanOrEqual(count);
      return receiver.requests;
    },
  };
  return receiver;
}

/** A promise for a receiver to wait on, and the means to let it go on. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
