import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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
    expect(exchanges.map(({ reply }) => String(reply?.body))).toEqual(["", "1.1", "1.1", "2.0"]);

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

  test("carries the processes' verifications, tests and deliveries, and its password shows nowhere", async () => {
    const [proxy, receiver] = [await startProxy(), await startReceiver()];
    receiver.answer = () => ({ status: 200, headers: { connection: "close" } });
    const product = await startProduct({
      env: { HOOKHAUL_EGRESS_PROXY: proxy.url.replace("//", "//me:hush-hush@") },
    });
    const tenant = await product.newTenant();
    const config = { retry_policy: { schedule_ms: [] } };
    const { id } = await tenant.endpoint(receiver, { verify_url: "post", config });
    expect((await product.admin.endpoints.test({ id })).http_status).toBe(200);
    await tenant.publish();
    expect(await tenant.settled()).toMatchObject([{ status: "delivered" }]);
    expect(proxy.asked).toEqual(Array(3).fill([`127.0.0.1:${receiver.port}`, "me:hush-hush"]));

    proxy.status = 407;
    await tenant.publish();
    const refused = await product.admin.deliveries.get({ id: (await tenant.settled())[0].id });
    expect([refused.attempts[0].error_type, receiver.requests.length]).toEqual(["proxy_failure", 3]);
    expect(JSON.stringify(refused) + product.hookhaul.logs()).not.toContain("hush-hush");

    // What waits for a circuit that the proxy has opened was not held back by the receiver.
    const other = await product.newTenant();
    await other.endpoint(receiver, { config: { ...config, circuit_breaker: { failures: 1 } } });
    await other.publish();
    await other.settled();
    expect(
      await product.sql("SELECT state -> 'spellUntil' AS spell FROM lanes WHERE state ? 'open'"),
    ).toEqual([{ spell: null }]);
    proxy.status = 503;
    await tenant.publish();
    await tenant.settled();
    const month = refused.created_at.slice(0, 7);
    expect((await product.admin.stats.sla({ tenant: tenant.id, month })).data).toMatchObject([
      { missed_by_hookhaul: 1, missed_by_receiver: 1 },
    ]);
  });

  test("that is silent is named, and not the receiver", async () => {
    const proxy = await listen(net.createServer());
    const { post } = await trusting({ egressProxy: `https://127.0.0.1:${proxy.port}` });
    const receiver = await httpReceiver();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const exchange = post(receiver.url);
    await once(proxy.server, "connection");
    await vi.advanceTimersByTimeAsync(5000);
    expect((await exchange).failure.type).toBe("proxy_failure");
  });

  test("that refuses or is down fails the attempt by name, and is not gone around", async () => {
    const [proxy, receiver] = [await startProxy(), await httpReceiver()];
    const { post } = await trusting({ egressProxy: proxy.url });
    const expectFailure = async (words, type = "proxy_failure") =>
      expect((await post(receiver.url)).failure).toEqual({
        type,
        message: expect.stringContaining(words),
      });
    for (const [status, words, type] of [
      [407, "login"],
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
