import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HookhaulError } from "@/lib/contract/errors";
import { parseTargetUrl } from "@/lib/platform/http-client/target-url";
import { canListenOn, httpReceiver, startHttpClient } from "./support";

describe("parsing", () => {
  test.each([
    [" https://example.com/h \r\n", "https://example.com/h"],
    ["\uFEFF\u00A0https://example.com/h", "https://example.com/h"],
    ["HTTPS://Example.COM:443", "https://example.com/"],
    ["https://example.com?a=1", "https://example.com/?a=1"],
    ["https://example.com/h?#part", "https://example.com/h?"],
    ["https://bücher.example/é 😀", "https://xn--bcher-kva.example/%C3%A9%20%F0%9F%98%80"],
    ["https://[2001:DB8:0::1]:8443/h", "https://[2001:db8::1]:8443/h"],
    ["https://example.com//a/../b/./%2e?q='\"|{}%zz", "https://example.com//a/../b/./%2e?q='\"|{}%zz"],
    ["https://example.com/@me?to=a:b@c", "https://example.com/@me?to=a:b@c"],
  ])("%j is %s", (input, url) => {
    const parsed = parseTargetUrl(input);
    expect(parsed).toMatchObject({ url, credentials: null });
    expect(parsed.origin + parsed.path).toBe(url);
  });

  test.each([
    ["u:p%40ss", "u", "p@ss"],
    ["u:p@ss", "u", "p@ss"],
    ["u:100%", "u", "100%"],
    ["me%40example.com:a+b:é", "me@example.com", "a+b:é"],
    ["token", "token", ""],
    [":token", "", "token"],
  ])("takes the credentials %s out of the URL", (userinfo, username, password) => {
    expect(parseTargetUrl(`https://${userinfo}@example.com/h`)).toEqual({
      url: "https://example.com/h",
      origin: "https://example.com",
      path: "/h",
      credentials: { username, password },
    });
  });

  test.each([
    ["", /starts with https/],
    ["u:hunter2@example.com/h", /starts with https/],
    ["ftp://u:hunter2@example.com/", /starts with https/],
    ["https:///example.com", /valid host/],
    ["https://u:hunter2/x@example.com/", /%2F/],
    ["https://example.com\\hunter2@other.example/", /valid host/],
    ["https://u:hunter2@example.com:0/", /port/],
    ["https://example.com:65536/", /port/],
    ["https://{{host}}/h", /valid host/],
    ["https://a..example/h", /valid host/],
    [`https://${"a".repeat(64)}.example/`, /valid host/],
    ["https://a%3Ab:hunter2@example.com/", /colon/],
    ["https://example.com/h\r\nx-injected: hunter2", /line break/],
    ["https://example.com/\0", /control character/],
    ["https://example.com/\ud800", /control character/],
    [`https://example.com/${"a".repeat(4096)}`, /at most 4096/],
    [`https://example.com/${"é".repeat(1000)}`, /at most 4096/],
  ])("rejects bad URL %# without quoting it", (input, remedy) => {
    expect(() => parseTargetUrl(input)).toThrow(
      expect.objectContaining({ errors: [{ field: "url", message: expect.stringMatching(remedy) }] }),
    );
    expect(() => parseTargetUrl(input)).not.toThrow(/hunter2/);
  });

  test("any input is rejected, or gives a URL that can be sent and parses to itself", () => {
    const noise = fc.string({
      unit: fc.oneof(fc.constantFrom(..."/?#@:%\\. []a1"), fc.string({ unit: "binary" })),
    });
    const start = fc.constantFrom(
      "https://",
      "https://example.com",
      "http://u:p@example.com/",
      "https://[::1]/",
    );
    let accepted = 0;
    const property = fc.property(start, noise, (head, tail) => {
      let parsed;
      try {
        parsed = parseTargetUrl(head + tail);
      } catch (error) {
        return void expect(error).toBeInstanceOf(HookhaulError);
      }
      accepted++;
      expect(parsed.path).toMatch(/^\/[!-~]*$/);
      expect(parseTargetUrl(parsed.url)).toEqual({ ...parsed, credentials: null });
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
    expect(accepted).toBeGreaterThan(500);
  });
});

describe("on the wire", () => {
  test("a request target of 2,000 characters arrives unchanged", async () => {
    const receiver = await httpReceiver();
    const { post } = await startHttpClient();
    const target = "/x/../a%2Fb?sig=a%2Bb%3D&k=1&k=2&q='".padEnd(2000, "z");
    await post(receiver.url + target);
    expect(receiver.requests.map(({ url }) => url)).toEqual([target]);
  });

  test.each([
    ["my_app.test", "my_app.test"],
    ["bücher.test", "xn--bcher-kva.test"],
    ["my_app.test.", "my_app.test."],
    ["app.localhost", "app.localhost"],
  ])("delivers to %s, pasted with a space and no path", async (written, host) => {
    const receiver = await httpReceiver();
    const loopback = { addresses: ["127.0.0.1"] };
    const { post } = await startHttpClient({
      zone: { "my_app.test": loopback, "xn--bcher-kva.test": loopback },
    });
    expect((await post(` http://${written}:${receiver.port} `)).failure).toBeNull();
    expect(receiver.requests[0]).toMatchObject({ url: "/", headers: { host: `${host}:${receiver.port}` } });
  });

  test("delivers to an IPv6 host", async ({ skip }) => {
    skip(!(await canListenOn("::1")));
    const receiver = await httpReceiver(undefined, "::1");
    const { post } = await startHttpClient({ allowNetworks: ["::1/128"] });
    expect((await post(receiver.url)).failure).toBeNull();
  });

  test("sends the headers and the body's bytes as given", async () => {
    const receiver = await httpReceiver((request, response) => request.pipe(response));
    const { post } = await startHttpClient();
    const body = Buffer.from('"😀\\u0000"');
    const { response: reply } = await post(receiver.url, { body, headers: { "X-Team": "a b" } });
    expect(reply.body).toEqual(body);
    expect(receiver.requests[0].headers).toMatchObject({ "x-team": "a b", "content-length": "12" });
  });

  test("a request that HTTP cannot carry is a failure, and nothing is sent", async () => {
    const receiver = await httpReceiver();
    const { post } = await startHttpClient();
    for (const bad of [{ headers: { a: "b\r\nc: d" } }, { path: "/a b" }, { origin: "nonsense" }]) {
      expect((await post(receiver.url, bad)).failure.type).toBe("network_error");
    }
    expect(receiver.connections).toBe(0);
  });
});
