import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { openRuntime } from "@/lib/platform/process/runtime";
import { readSettings } from "@/lib/platform/config/settings";

/** A runtime in the test's own process, on the product's database, for the work that takes time as an argument. */
export function useRuntime(product, env) {
  const runtime = {};
  beforeAll(async () => {
    const settings = readSettings({ ...product.hookhaul.settings, HOOKHAUL_LOG_LEVEL: "silent", ...env });
    Object.assign(runtime, await openRuntime(settings, "test"));
  });
  afterAll(() => runtime.close?.());
  return runtime;
}

const unquote = (quoted) =>
  decodeURIComponent(quoted.replaceAll("=\r\n", "").replaceAll("%", "%25").replaceAll("=", "%"));

function parse(source) {
  const end = source.indexOf("\r\n\r\n");
  const lines = source
    .slice(0, end)
    .replace(/\r\n(?=\s)/g, "")
    .split("\r\n");
  const headers = Object.fromEntries(
    lines.map((line) => line.split(/: (.*)/)).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const body = source.slice(end + 4);
  const isQuoted = headers["content-transfer-encoding"] === "quoted-printable";
  return { headers, text: (isQuoted ? unquote(body) : body).replaceAll("\r\n", "\n") };
}

/** A mail server on loopback. `rejectedRecipients` and `rejectedMessages` map an address to an SMTP error code. */
export async function startMailServer() {
  const inbox = {
    mails: [],
    rejectedRecipients: {},
    rejectedMessages: {},
    hangs: false,
    isDown: false,
    waiting: [],
  };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 10,
    onConnect(_session, respond) {
      if (inbox.hangs) inbox.waiting.push(respond);
      else respond(inbox.isDown ? Object.assign(new Error("Down"), { responseCode: 421 }) : undefined);
    },
    onRcptTo({ address }, _session, respond) {
      const responseCode = inbox.rejectedRecipients[address];
      respond(responseCode && Object.assign(new Error("Not now"), { responseCode }));
    },
    async onData(stream, { envelope }, respond) {
      const mail = { to: envelope.rcptTo.map(({ address }) => address), ...parse(await text(stream)) };
      const responseCode = inbox.rejectedMessages[mail.to[0]];
      if (responseCode) return respond(Object.assign(new Error("Message rejected"), { responseCode }));
      inbox.mails.push(mail);
      respond();
    },
  }).on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((closed) => server.close(closed)));
  return Object.assign(inbox, {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
  });
}
