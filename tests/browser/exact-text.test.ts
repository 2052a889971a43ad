import { execFile } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EXPORT_FORMATS } from "@/components/dead-letters/export-formats";
import { curlCommand } from "@/components/deliveries/curl";
import { indentJson } from "@/components/patterns/indent-json";
import { startReceiver } from "@/tests/support";

test("the curl command sends the exact bytes, however large or odd", async () => {
  const receiver = await startReceiver();
  const odd = "it's $HOME `id` $(id) !! %s \\n \\c \\0101 \\\\ é😀 \u007f1 \u202e \r\n\t";
  const body = `@${odd}${"x".repeat(200_000)}\n`;
  const request_headers = { "x-odd": "it's $HOME `id`", "x-empty": "" };
  const command = curlCommand({ url: `${receiver.url}?a[1-2]={b,c}&d='`, request_headers }, body);
  expect(command.replaceAll("\n", "")).not.toMatch(/\p{C}/u);

  await new Promise((resolve, reject) => {
    const options = { env: { PATH: process.env.PATH } };
    execFile("sh", options, (error) => (error ? reject(error) : resolve())).stdin.end(command);
  });
  expect(receiver.requests).toMatchObject([
    { method: "POST", target: "/hooks?a[1-2]={b,c}&d='", headers: request_headers },
  ]);
  expect(receiver.requests[0].body.toString()).toBe(body);
});

test("indenting JSON changes only its layout", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      expect(indentJson(JSON.stringify(value, null, "\t"))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 4 },
  );
  expect(indentJson('{"2":1E400,"1":-0.10,"1":"\\u00e9"}')).toBe(
    '{\n  "2": 1E400,\n  "1": -0.10,\n  "1": "\\u00e9"\n}',
  );
  expect(indentJson('{"cut": "sho')).toBeUndefined();
});

test.each(["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", " =1", "＝1"])("%j is text in a CSV cell", (text) => {
  expect(EXPORT_FORMATS.CSV.line({ response_body: text })).toContain(`,"'${text}",`);
});
