import { BlockList } from "node:net";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classifyAddress, parseNetworks } from "@/lib/platform/http-client/guard/address-class";
import { AddressGuard } from "@/lib/platform/http-client/guard/address-guard";
import { connectTargetOf } from "@/lib/platform/http-client/connections/connect-target";
import { HttpClient } from "@/lib/platform/http-client/http-client";
import { parseTargetUrl } from "@/lib/platform/http-client/target-url";
import { canListenOn, DEFAULT_SETTINGS, httpReceiver, startHttpClient } from "./support";

const EVERYTHING = ["0.0.0.0/0", "::/0"];
const classify = (address, allowed = []) => classifyAddress(address, parseNetworks(allowed));

describe("the classifier", () => {
  const BLOCKED = ["0.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4", "255.255.255.255/32"].concat(
    ["100.100.100.200", "168.63.129.16", "192.0.0.192"].map((address) => `${address}/32`),
  );
  const PRIVATE =
    `10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.31.196.0/24
    192.52.193.0/24 192.88.99.0/24 192.168.0.0/16 192.175.48.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
    240.0.0.0/4`.split(/\s+/);
  const split = (cidr) => [cidr.split("/")[0], Number(cidr.split("/")[1])];
  const [blocked, nonPublic] = [BLOCKED, PRIVATE].map((cidrs) => {
    const list = new BlockList();
    for (const cidr of cidrs) list.addSubnet(...split(cidr));
    return list;
  });
  const dotted = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
  const groups = (number) => `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
  const aroundARange = fc.constantFrom(...BLOCKED, ...PRIVATE).chain((cidr) => {
    const [base, bits] = split(cidr);
    const first = base.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0);
    const size = 2 ** (32 - bits);
    const offset = fc.oneof(fc.constantFrom(-1, 0, size - 1, size), fc.integer({ min: 0, max: size - 1 }));
    return offset.map((by) => (first + by) >>> 0);
  });
  const ipv4 = fc.oneof(
    aroundARange,
    fc.noBias(fc.integer()).map((number) => number >>> 0),
  );
  const check = (predicate) => fc.assert(fc.property(ipv4, predicate), { seed: 1, numRuns: 2000 });

  test("agrees with Node's BlockList on IPv4, however the address is spelled or wrapped", () => {
    check((number) => {
      const address = dotted(number);
      const expected = blocked.check(address) ? "blocked" : nonPublic.check(address) ? "private" : "public";
      const wrapped = [`::ffff:${address}`, `64:ff9b::${groups(number)}`, `2002:${groups(number)}::1`];
      const hosts = [address, number, `0x${number.toString(16)}`, `0${number.toString(8)}`];
      for (const host of [...hosts, ...wrapped.map((form) => `[${form}]`)]) {
        expect(classify(connectTargetOf(`https://${host}`).host), String(host)).toBe(expected);
      }
    });
  });

  test("no setting allows a blocked address, in any wrapping", () => {
    check((number) => {
      const expected = blocked.check(dotted(number)) ? "blocked" : "allowed";
      const wrapped = ["::ffff:", "::ffff:0:", "64:ff9b::", "64:ff9b:1::"].map(
        (prefix) => prefix + groups(number),
      );
      for (const address of [dotted(number), ...wrapped])
        expect(classify(address, EVERYTHING)).toBe(expected);
    });
  });

  test.each([
    ["public", "2606:4700::1111 2a00:1450:4001::200e"],
    [
      "private",
      "::1 fc00::1 fdff::1 fec0::1 2001:db8::1 2001::1 100::1 4000::1 ::808:808 64:ff9b:1::808:808",
    ],
    ["blocked", ":: fe80::1 fe80::1%eth0 ff02::1 fd00:ec2::254 fd20:ce::254 ::a9fe:a9fe nonsense"],
  ])("knows %s IPv6 addresses", (expected, addresses) => {
    for (const address of addresses.split(" ")) expect(classify(address), address).toBe(expected);
  });

  test("an allowed network opens itself and its mapped form, but not a translator's idea of it", () => {
    const addresses = ["10.1.2.3", "::ffff:10.1.2.3", "10.2.0.0", "64:ff9b::a01:203", "2002:a01:203::1"];
    for (const network of ["10.1.0.0/16", "::ffff:10.1.0.0/112"]) {
      const classes = addresses.map((address) => classify(address, [network]));
      expect(classes).toEqual(["allowed", "allowed", "private", "private", "private"]);
    }
  });

  test("of a name with public and private addresses, only the public ones are left", () => {
    const addresses = ["10.0.0.1", "93.184.215.14", "169.254.169.254", "fd00::1"];
    const permitted = new AddressGuard(DEFAULT_SETTINGS).permitted(
      addresses,
      connectTargetOf("https://mixed.test"),
    );
    expect(permitted).toEqual(["93.184.215.14"]);
  });

  test("allowing a private network does not allow plain HTTP to a public address", () => {
    const guard = new AddressGuard({ ...DEFAULT_SETTINGS, allowNetworks: ["10.0.0.0/8"] });
    const permitted = () => guard.permitted(["93.184.215.14"], connectTargetOf("http://public.test"));
    expect(permitted).toThrow(/HOOKHAUL_ALLOW_HTTP/);
  });
});

describe("on saving", () => {
  const blockReasonOf = (url, settings) =>
    new HttpClient({ ...DEFAULT_SETTINGS, ...settings }).blockReasonFor(parseTargetUrl(url));
  const loopback = { allowNetworks: ["127.0.0.0/8"] };

  test.each([
    ["https://example.com", {}],
    ["https://93.184.215.14:8443", {}],
    ["http://example.com", { allowHttp: true }],
    ["http://may-be-private.example", loopback],
    ["http://localhost:4000", loopback],
    ["https://example.com", { redisUrl: "rediss://cache.example:443" }],
  ])("accepts %s with %j", (url, settings) => expect(blockReasonOf(url, settings)).toBeNull());

  test.each([
    ...[
      "2130706433",
      "0x7f.1",
      "127.1",
      "①②⑦.0.0.1",
      "[::ffff:10.0.0.1]",
      "[64:ff9b::a00:1]",
      "LOCALHOST.",
      "a.localhost",
    ].map((host) => [`https://${host}`, {}, /private.*HOOKHAUL_ALLOW_NETWORKS/]),
    ["http://10.0.0.1", { allowHttp: true }, /private.*HOOKHAUL_ALLOW_NETWORKS/],
    ["http://example.com", {}, /HOOKHAUL_ALLOW_HTTP/],
    ["http://93.184.215.14", loopback, /HOOKHAUL_ALLOW_HTTP/],
    ["http://169.254.169.254", { allowNetworks: EVERYTHING }, /link-local.*cannot allow/],
    ["http://127.0.0.1:5432", loopback, /Port 5432/],
    ["https://example.com:6379", {}, /Port 6379/],
    ["http://localhost:6432", { ...loopback, databaseUrl: "postgres://db/x?port=6432" }, /Port 6432/],
  ])("blocks %s with %j", (url, settings, sentence) =>
    expect(blockReasonOf(url, settings)).toMatch(sentence),
  );
});

describe("on connecting", () => {
  const zone = { "inside.test": { addresses: ["127.0.0.1"] } };

  test.each(["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "localhost", "inside.test"])(
    "by default, %s is never connected to",
    async (host) => {
      const canary = await httpReceiver();
      const { post } = await startHttpClient({ zone, allowNetworks: [] });
      expect((await post(`https://${host}:${canary.port}`)).failure).toEqual({
        type: "address_blocked",
        message: expect.stringContaining("HOOKHAUL_ALLOW_NETWORKS"),
      });
      expect(canary.connections).toBe(0);
    },
  );

  test.each(["databaseUrl", "redisUrl"])(
    "the port of %s is blocked inside an allowed network",
    async (setting) => {
      const canary = await httpReceiver();
      const { post } = await startHttpClient({ zone, [setting]: `store://elsewhere.test:${canary.port}` });
      expect((await post(`http://inside.test:${canary.port}`)).failure.type).toBe("address_blocked");
      expect(canary.connections).toBe(0);
    },
  );

  test("a name that turns private is blocked, without showing the address", async ({ skip }) => {
    skip(!(await canListenOn("127.0.0.2")));
    const receiver = await httpReceiver((_, response) =>
      response.writeHead(200, { connection: "close" }).end(),
    );
    const canary = await httpReceiver(undefined, "127.0.0.2", receiver.port);
    const record = { addresses: ["127.0.0.2", "127.0.0.1"], ttl: 0 };
    const { post } = await startHttpClient({ zone: { "turns.test": record } });
    const failure = async () => (await post(`http://turns.test:${receiver.port}`)).failure;
    expect(await failure()).toBeNull();

    record.addresses = ["127.0.0.2"];
    await expect.poll(failure).toMatchObject({ type: "address_blocked" });
    expect((await failure()).message).not.toContain("127.");
    expect(canary.connections).toBe(0);
  });
});
