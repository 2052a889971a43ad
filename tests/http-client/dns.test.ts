import { expect, test, vi } from "vitest";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { freezeTimers, httpReceiver, skippableClock, startHttpClient } from "./support";

const addresses = ["127.0.0.1"];
const silent = { silentFor: ["A", "AAAA"] };

/** The receiver closes every connection, so that each request needs the name again. */
async function resolving(options) {
  const receiver = await httpReceiver((_, response) =>
    response.writeHead(200, { connection: "close" }).end(),
  );
  const { post, dns } = await startHttpClient(options);
  const failureAt = async (host, overrides = {}) =>
    (await post(`http://${host}:${receiver.port}`, overrides)).failure;
  return { receiver, dns, failureAt };
}

test("many requests share one lookup, which is kept for its TTL", async () => {
  const zone = { "long.test": { addresses, ttl: 300 }, "short.test": { addresses, ttl: 1 } };
  const { dns, failureAt } = await resolving({ zone });
  expect(await Promise.all(Array.from({ length: 20 }, () => failureAt("long.test")))).toEqual(
    Array(20).fill(null),
  );
  await failureAt("short.test");
  skippableClock()(1000);
  await expect.poll(() => failureAt("short.test").then(() => dns.lookupsOf("short.test"))).toBe(2);
  expect(await failureAt("long.test")).toBeNull();
  expect(dns.lookupsOf("long.test")).toBe(1);
});

test("a missing name is remembered only briefly", async () => {
  const { dns, failureAt } = await resolving({});
  expect(await failureAt("new.test")).toEqual({
    type: "dns_not_found",
    message: expect.stringContaining("new.test"),
  });
  dns.zone["new.test"] = { addresses };
  expect(await failureAt("new.test")).toMatchObject({ type: "dns_not_found" });
  skippableClock()(2000);
  await expect.poll(() => failureAt("new.test")).toBeNull();
});

test.each([
  ["has no address record", {}, "dns_not_found"],
  ["has a failing name server", { fails: true }, "dns_failure"],
])("a name that %s", async (_, entry, type) => {
  const { failureAt } = await resolving({ zone: { "odd.test": entry } });
  expect(await failureAt("odd.test")).toMatchObject({ type });
});

test.each([
  ["fails every query", { fails: true }],
  ["answers no query", { silentFor: ["A", "AAAA", "NS"] }],
])("a local DNS resolver that %s is not the receiver's fault", async (_, entry) => {
  const { failureAt } = await resolving({ zone: { "any.test": entry, ".": entry } });
  expect(await failureAt("any.test", { timeoutMs: 500 })).toEqual({
    type: "internal_error",
    message: expect.stringContaining("DNS resolver is not working"),
  });
});

test("names that never respond time out, and delay no other", async () => {
  const slowNames = Array.from({ length: 20 }, (_, n) => `slow${n}.test`);
  const zone = { ...Object.fromEntries(slowNames.map((name) => [name, silent])), "fast.test": { addresses } };
  const { dns, failureAt } = await resolving({ zone });
  freezeTimers();
  const slow = slowNames.map((name) => failureAt(name));
  expect(await Promise.race([...slow, failureAt("fast.test")])).toBeNull();
  // The resolver's health check starts halfway, and has its response by the end of a later request.
  vi.advanceTimersByTime(2500);
  dns.zone["later.test"] = { addresses };
  expect(await failureAt("later.test")).toBeNull();
  vi.advanceTimersByTime(2500);
  for (const failure of await Promise.all(slow)) {
    expect(failure).toEqual({
      type: "connect_timeout",
      message: expect.stringMatching(/DNS lookup.*within 5 s/),
    });
  }
});

test("an answer that comes after the deadline opens no connection for that attempt", async () => {
  const { dns, receiver, failureAt } = await resolving({ zone: { "late.test": silent } });
  expect(await failureAt("late.test", { timeoutMs: 900 })).toMatchObject({ type: "connect_timeout" });
  dns.zone["late.test"] = { addresses };
  expect(await failureAt("late.test")).toBeNull();
  expect(receiver.connections).toBe(1);
});

test("a name server that ignores AAAA does not fail an IPv4 host", async () => {
  const { failureAt } = await resolving({ zone: { "old.test": { addresses, silentFor: ["AAAA"] } } });
  expect(await failureAt("old.test")).toBeNull();
});

test("the hosts file comes before DNS", async () => {
  const hosts = "\uFEFF# local\r\n127.0.0.1\tfirst  Listed.Test # old.test\r\n";
  const { dns, failureAt } = await resolving({ files: { hosts } });
  expect([await failureAt("listed.test"), await failureAt("first")]).toEqual([null, null]);
  expect(dns.lookupsOf("listed.test")).toBe(0);
  expect(await failureAt("old.test")).toMatchObject({ type: "dns_not_found" });
});

test("container names and search domains resolve", async () => {
  const { dns, failureAt } = await resolving({
    files: {
      "resolv.conf": "search broken.test shop.svc.test\nsearch shop.svc.test svc.test\noptions ndots:5\n",
    },
    zone: {
      "orders.shop.svc.test": { addresses },
      "container.shop.svc.test": { fails: true },
      container: { addresses },
      "public.test": { addresses },
    },
  });
  for (const host of ["orders", "orders.shop", "container", "public.test"]) {
    expect(await failureAt(host), host).toBeNull();
  }
  expect(dns.lookupsOf("public.test.shop.svc.test")).toBe(0);
  expect(await failureAt("orders.")).toMatchObject({ type: "dns_not_found" });
});

test("HOOKHAUL_DNS_SERVERS takes addresses only", () => {
  const read = (value) => parseEnvironment({ HOOKHAUL_DNS_SERVERS: value }).HOOKHAUL_DNS_SERVERS;
  expect(read("10.0.0.2, fd00::2,[fd00::2]:5353")).toEqual(["10.0.0.2", "fd00::2", "[fd00::2]:5353"]);
  for (const bad of ["dns.example", "10.0.0.2:0", "10.0.0.2:70000"]) {
    expect(() => read(bad)).toThrow(/HOOKHAUL_DNS_SERVERS.*IP addresses/);
  }
});
