import type { Settings } from "@/lib/platform/config/settings";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Opens a connection for each email, and holds nothing in between. */
export async function createMailer(smtpUrl: string, { mailFrom, publicUrl, brand }: Settings) {
  const { createTransport } = await import("mailer");
  const { password, hostname } = new URL(smtpUrl);
  return createTransport(
    {
      url: smtpUrl,
      // Otherwise an attacker on the network path could strip STARTTLS and read the password.
      requireTLS: password !== "" && !LOOPBACK.includes(hostname),
      dnsTimeout: 10_000,
      connectionTimeout: 10_000,
      greetingTimeout: 10_000,
      socketTimeout: 30_000,
    },
    {
      from: {
        name: brand.name,
        address: mailFrom ?? `webhooks@${publicUrl ? new URL(publicUrl).hostname : "localhost"}`,
      },
      headers: { "Auto-Submitted": "auto-generated" },
    },
  );
}

export type Mailer = Awaited<ReturnType<typeof createMailer>>;
