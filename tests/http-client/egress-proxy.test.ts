import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { describe, expect, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { restoreLaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { HOUR, laneOf } from "@/tests/pipeline/support";
import { startProduct, startReceiver } from "@/tests/support";
import { keepWithinOneMonth } from "@/tests/support/calendar";
import { issue } from "./certificates";
import { httpReceiver, listen } from "./support";
import { cert, httpsReceiver, key, root, secure, trusting } from "./tls-support";

keepWithinOneMonth();

describe("an egress proxy", () => {
  async function startProxy(server = http.createServer()) {
    const proxy = Object.assign(await listen(server), { asked: [], status: 200 });
    server.on("connect", ({ url, headers }, socket) => {
      proxy.asked.push([url, atob(headers["proxy-authorization"]?.slice(6) ?? "")]);
      socket.write(`HTTP/1.1 ${proxy.status} Whatever\r\n\r\n`);
      if (proxy.status !== 200) return;
      const onward = net.connect(Number(url.split(":")[1]), "127.0.0.1").on("error", () => socket.destroy());
      socket
        .on("close", () => onward.destroy())
        .pipe(onward)
        .pipe(socket);
    });
    return proxy;
  }

  test("is given only a checked address, and carries HTTP, HTTPS and HTTP/2", async () => {
    const proxy = await startProxy();
    const plain = await httpReceiver();
    const both = await secure(
      http2.createSecureServer({ key, cert, allowHTTP1: true }, (request, response) =>
        response.end(request.httpVersion),
      ),
    );
    const egressProxy = proxy.url.replace("//", "//me:p%40ss@");
    const { post } = await trusting({ egressProxy });
    const exchanges = [
      await post(plain.url),
      await post(both.url),
      await post(both.url),
      await post(both.url, { http2: true }),
    ];
    expect(exchanges.map(({ response: reply }) => String(reply?.body))).toEqual(["", "1.1", "1.1", "2.0"]);

    const closed = await trusting({ egressProxy, allowNetworks: [] });
    expect((await closed.post(both.url)).failure.type).toBe("address_blocked");
    expect(proxy.asked).toEqual([plain, both, both].map(({ port }) => [`127.0.0.1:${port}`, "me:p@ss"]));
  });

  test("may itself speak TLS", async () => {
    const own = await issue({ issuer: root, names: ["127.0.0.1"] });
    const proxy = await startProxy(https.createServer({ key: own.key, cert: own.cert }));
    const { post } = await trusting({ egressProxy: `https://127.0.0.1:${proxy.port}` });
    expect([(await post((await httpsReceiver()).url)).failure, proxy.asked.length]).toEqual([null, 1]);
  });

  test("that accepts connections and never responds is named, and not the receiver", async () => {
    const [proxy, receiver] = [await listen(net.createServer()), await httpReceiver()];
    for (const scheme of ["http", "https"]) {
      const { post } = await trusting({ egressProxy: `${scheme}://127.0.0.1:${proxy.port}` });
      expect((await post(receiver.url, { timeoutMs: 300 })).failure.type).toBe("proxy_failure");
    }
  });

  test("that waits for an unresponsive receiver is not blamed", async () => {
    const server = http.createServer((_, response) => response.writeHead(405).end()).on("connect", () => {});
    const [proxy, receiver] = [await listen(server), await httpReceiver()];
    const { post } = await trusting({ egressProxy: proxy.url });
    await expect
      .poll(async () => (await post(receiver.url, { timeoutMs: 500 })).failure.type)
      .toBe("connect_timeout");
  });

  test("carries the processes' requests, and its failures cost an endpoint nothing", async () => {
    const [proxy, receiver] = [await startProxy(), await startReceiver()];
    receiver.answer = () => ({ status: 200, headers: { connection: "close" } });
    const product = await startProduct({
      env: {
        HOOKHAUL_EGRESS_PROXY: proxy.url.replace("//", "//me:hush-hush@"),
        HOOKHAUL_USER_AGENT: "Acme/1",
      },
    });
    const { admin } = product;
    const tenant = await product.newTenant();
    const config = { retry_policy: { schedule_ms: [] }, circuit_breaker: { failures: 1 } };
    const { id } = await tenant.endpoint(receiver, { verify_url: "post", config });
    expect((await admin.endpoints.test({ id })).http_status).toBe(200);
    await tenant.publish();
    expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
    expect(proxy.asked).toEqual(Array(3).fill([`127.0.0.1:${receiver.port}`, "me:hush-hush"]));
    expect(receiver.requests.map(({ headers }) => headers["user-agent"])).toEqual(Array(3).fill("Acme/1"));

    // No endpoint here has a retry left.
    const tokens = await startReceiver(() => ({ status: 200, body: '{"access_token":"a-token"}' }));
    const oauth2 = { token_url: tokens.url, client_id: "id", client_secret: "a-secret" };
    const other = await product.newTenant();
    await other.endpoint(receiver, { config: { ...config, oauth2 } });
    await other.endpoint(receiver, { config: { ...config, batch: { wait_ms: 0 } } });
    proxy.status = 407;
    await Promise.all([tenant.publish(), other.publishMany(2)]);
    const triedTwice = async (each) =>
      (await each.deliveries({ status: "pending" })).filter(({ attempt_count }) => attempt_count >= 2).length;
    await expect.poll(() => Promise.all([tenant, other].map(triedTwice))).toEqual([1, 4]);
    const refused = await admin.deliveries.get({ id: (await tenant.deliveries())[0].id });
    expect([refused.attempts[0].error_type, receiver.requests.length]).toEqual(["proxy_failure", 3]);
    expect(JSON.stringify(refused) + product.hookhaul.logs()).not.toContain("hush-hush");
    await expect(admin.endpoints.verify({ id })).rejects.toMatchObject({ status: 503 });
    expect(await admin.endpoints.get({ id })).toMatchObject({
      status: "active",
      failing_since: null,
      circuit_open_until: null,
    });
    // What waits for the proxy was not throttled by the receiver.
    expect(await product.sql("SELECT FROM lanes WHERE state ? 'spellUntil'")).toEqual([]);

    proxy.status = 200;
    const ended = [...(await tenant.settled()), ...(await other.settled())];
    expect(ended.map(({ status }) => status)).toEqual(Array(6).fill("delivered"));

    // Late in an outage, the next try comes too late to be on time. A 5xx from the proxy is the receiver's.
    const late = await laneOf(product, undefined, { ...config, circuit_breaker: false });
    const state = { ...restoreLaneState(null, 0, 0), ownOutage: { since: Date.now() - HOUR, retryAt: 0 } };
    await product.sql("UPDATE lanes SET state = $2 WHERE endpoint_id = $1", [uuidOf(late.id), state]);
    proxy.status = 407;
    await late.tenant.publish();
    await late.recorded(1);
    proxy.status = 503;
    await product.sql("UPDATE pending_deliveries SET due_at = now()");
    await admin.endpoints.update({ id: late.id, url: `${late.receiver.url}/v2` });
    await late.tenant.publish();
    await late.tenant.settled();
    const month = refused.created_at.slice(0, 7);
    expect((await admin.stats.sla({ tenant: late.tenant.id, month })).data).toMatchObject([
      { missed_by_hookhaul: 1, missed_by_receiver: 1 },
    ]);
  });

  test("that refuses or is down fails the attempt with its error type, and is not bypassed", async () => {
    const [proxy, receiver] = [await startProxy(), await httpReceiver()];
    const { post } = await trusting({ egressProxy: proxy.url });
    const expectFailure = async (words, type = "proxy_failure") =>
      expect((await post(receiver.url)).failure).toEqual({
        type,
        message: expect.stringContaining(words),
      });
    for (const [status, words, type] of [
      [407, "credentials"],
      [403, "allow it"],
      [503, "could not reach", "unreachable"],
    ]) {
      proxy.status = status;
      await expectFailure(words, type);
    }
    for (const socket of proxy.open) socket.destroy();
    await once(proxy.server.close(), "close");
    await expectFailure("ECONNREFUSED");
    expect(receiver.connections).toBe(0);
  });
});
