import { expect, test } from "vitest";
import { maskUrl, textMaskFor } from "@/lib/features/auth/url-masking";

const TOKEN = "Zk3vQ8sLw1Xc7Rb2Tn5Hy9Md";
const READ_KEY = { type: "api_key", role: null, scopes: ["read"], tenant: null };

test.each([
  [
    `https://hooks.slack.com/services/T0123/B0456/${TOKEN}`,
    "https://hooks.slack.com/services/T0123/B0456/********",
  ],
  [
    `https://a-host-name-of-many-letters.example/${"a".repeat(19)}/${"b".repeat(20)}/`,
    `https://a-host-name-of-many-letters.example/${"a".repeat(19)}/********/`,
  ],
  [
    "https://example.com/?token=abc&empty=&sig=a/b?c==",
    "https://example.com/?token=********&empty=&sig=********",
  ],
  ["https://example.com/in?s3cret", "https://example.com/in?********"],
  [`https://example.com/in?${TOKEN}==&${TOKEN}=`, "https://example.com/in?********&********="],
  ["http://[::1]:8080/webhooks?", "http://[::1]:8080/webhooks?"],
  [
    "/v1/endpoints/ep_0123456789abcdef0123456789abcdef/pull",
    "/v1/endpoints/ep_0123456789abcdef0123456789abcdef/pull",
  ],
])("%s reads as %s", (url, masked) => {
  expect([maskUrl(url), maskUrl(masked)]).toEqual([masked, masked]);
});

test("a credential is masked when a response decodes it or cuts it short", () => {
  const mask = textMaskFor(READ_KEY, `https://example.com/${TOKEN}?sig=a%2Bb%2Fc%3D`);
  expect(mask('{"sig":"a+b\\/c="}')).toBe('{"sig":"********"}');
  expect(mask(`Cannot POST /${TOKEN.slice(0, 10)}`)).toBe("Cannot POST /********");
});

test.each([
  [`../v2/${TOKEN}`, "../v2/********"],
  ["https://ana:pa55word@example.org/in#key=s3cret", "https://ana:********@example.org/in#key=********"],
])("the error of a redirect to %s shows %s", (location, masked) => {
  const error = (to) => `The receiver answered 301, pointing to ${to}. Use the final URL.`;
  expect(textMaskFor(READ_KEY, "https://example.com/", error(location))(error(location))).toBe(error(masked));
});
