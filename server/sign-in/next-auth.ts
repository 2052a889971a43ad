import type { NextApiRequest, NextApiResponse } from "next";
import type { AuthOptions } from "next-auth";

interface AuthRequest {
  method: string;
  /** As the browser sees it. */
  url: URL;
  cookies: Record<string, string>;
  body: Record<string, string>;
}

type NextAuth = (request: NextApiRequest, response: NextApiResponse, options: AuthOptions) => Promise<void>;

/** Runs next-auth outside Next.js, whose bundles could not share this process's services. It loads on first use. */
export async function runNextAuth({ method, url, cookies, body }: AuthRequest, options: AuthOptions) {
  // Only the environment can tell next-auth where it is served, and this makes it trust the two headers below.
  process.env.AUTH_TRUST_HOST = "true";
  delete process.env.NEXTAUTH_URL;
  const request = {
    method,
    cookies,
    body,
    headers: { "x-forwarded-host": url.host, "x-forwarded-proto": url.protocol.slice(0, -1) },
    query: { ...Object.fromEntries(url.searchParams), nextauth: url.pathname.split("/").slice(3) },
  };
  const result = { status: 200, headers: new Map<string, string | string[]>(), json: undefined as unknown };
  const send = (json?: unknown) => void (result.json = json);
  const response = {
    status: (status: number) => ((result.status = status), response),
    getHeader: (name: string) => result.headers.get(name),
    setHeader: (name: string, value: string | string[]) => result.headers.set(name, value),
    json: send,
    send,
    end: send,
  };
  const { default: commonJs } = await import("next-auth");
  const nextAuth = (commonJs as unknown as { default: NextAuth }).default;
  await nextAuth(request as unknown as NextApiRequest, response as unknown as NextApiResponse, options);
  return result;
}
