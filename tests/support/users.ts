import { randomBytes } from "node:crypto";
import { expect } from "vitest";

export const PASSWORD = "correct horse battery";

export const newEmail = () => `u${randomBytes(4).toString("hex")}@example.com`;

export const tokenOf = (link) => new URL(link.url).hash.replace("#token=", "");

/** A user's browser without the pages: it keeps cookies, and names its origin. */
export function cookieClient(product, { url = product.hookhaul.url, origin = url, headers: always } = {}) {
  const cookies = new Map();
  const headers = () => ({
    cookie: [...cookies].map((pair) => pair.join("=")).join("; "),
    origin,
    ...always,
  });
  async function request(method, path, body) {
    const response = await fetch(url + path, { method, body, headers: headers(), redirect: "manual" });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(.../^(.*?)=(.*?);/.exec(cookie).slice(1));
    const text = await response.text();
    return { status: response.status, headers: response.headers, json: text && JSON.parse(text) };
  }
  async function auth(action, fields) {
    const { csrfToken } = (await request("GET", "/api/auth/csrf")).json;
    return request(
      "POST",
      `/api/auth/${action}`,
      new URLSearchParams({ csrfToken, json: "true", ...fields }),
    );
  }
  return {
    cookies,
    headers,
    auth,
    call: (method, path, body) => request(method, path, body && JSON.stringify(body)),
    me: () => request("GET", "/v1/me"),
    signIn: (email, password = PASSWORD, fields = {}) =>
      auth("callback/credentials", { email, password, ...fields }),
    accept: (link, fields = {}) =>
      auth("callback/link", { token: tokenOf(link), password: PASSWORD, ...fields }),
  };
}

/** A user who has accepted an invitation and is signed in. The roles admin and support take no tenant. */
export async function newUser(product, role, tenant, { email = newEmail(), password = PASSWORD } = {}) {
  const { id, link } = await product.admin.users.invite({ email, role, tenant: tenant?.id });
  const browser = cookieClient(product);
  expect(await browser.accept(link, { password })).toMatchObject({ status: 200 });
  return { id, email, link, ...browser };
}
