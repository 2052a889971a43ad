import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { gate } from "./receiver";

/** A named statement's text crosses a connection only once, so it is added to each later chunk that uses the name. */
function statementReader() {
  const known = new Map();
  return (chunk) => {
    const sent = chunk.toString("latin1");
    const [, name, text] = /(hot_\d+)\0([^\0]*)/.exec(sent) ?? [];
    if (name && !known.has(name)) known.set(name, text);
    return sent + (known.get(name) ?? "");
  };
}

function fatalError(code, message) {
  const fields = Buffer.from(`SFATAL\0C${code}\0M${message}\0\0`);
  const head = Buffer.from("E\0\0\0\0");
  head.writeUInt32BE(fields.length + 4, 1);
  return Buffer.concat([head, fields]);
}

/** What a client meets when its server goes. A killed one resets those connections that it had not read to the end. */
export const BREAKS = {
  closed: (client) => client.destroy(),
  reset: (client) => client.resetAndDestroy(),
  terminated: (client) =>
    client.end(fatalError("57P01", "terminating connection due to administrator command")),
};

/** Stands between a process and Postgres, to stop a chosen statement at the worst moment. */
export async function startPostgresProxy(databaseUrl) {
  const target = new URL(databaseUrl);
  const rules = new Set();
  const sockets = new Set();
  let dueBreak;

  const server = createServer({ noDelay: true }, (client) => {
    const postgres = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    let forwarded = Promise.resolve();
    let cutAtNextReply;
    const textOf = statementReader();
    for (const socket of [client, postgres]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [client, postgres].forEach((each) => each.destroy()));
    }
    client.on("data", (chunk) => {
      if (dueBreak && --dueBreak.left === 0) return void dueBreak.apply(client);
      const text = textOf(chunk);
      const rule = [...rules].find(({ pattern }) => pattern.test(text));
      if (rule?.cut) {
        rules.delete(rule);
        cutAtNextReply = rule.reached.open;
      } else rule?.reached.open();
      forwarded = forwarded.then(() => rule?.released?.opened).then(() => postgres.write(chunk));
    });
    postgres.on("data", (chunk) => {
      proxy.bytesFromPostgres += chunk.length;
      if (!cutAtNextReply) return void client.write(chunk);
      client.destroy();
      cutAtNextReply();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  const proxy = {
    url: Object.assign(new URL(databaseUrl), { port: server.address().port }).href,
    bytesFromPostgres: 0,
    /** Keeps every statement that matches from Postgres, until `release`. */
    hold(pattern) {
      const rule = { pattern, reached: gate(), released: gate() };
      rules.add(rule);
      return { reached: rule.reached.opened, release: () => rules.delete(rule) && rule.released.open() };
    },
    /** Lets the next statement that matches run, and cuts the connection in place of its response. */
    loseAnswer(pattern) {
      const rule = { pattern, reached: gate(), cut: true };
      rules.add(rule);
      return rule.reached.opened;
    },
    /** Breaks the connection that carries the `nth` message sent during `act`, and says if there were that many. */
    async breaking(how, nth, act) {
      const due = (dueBreak = { apply: BREAKS[how], left: nth });
      await act().finally(() => (dueBreak = undefined));
      return due.left <= 0;
    },
  };
  return proxy;
}
