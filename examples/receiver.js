// Plays a customer: adds the tenant "acme" with an endpoint on this machine, and prints what arrives there.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createClient } from "hookhaul/sdk";
import { Webhook } from "standardwebhooks";

const { HOOKHAUL_URL: url = "http://127.0.0.1:3000", HOOKHAUL_KEY: key } = process.env;
const hookhaul = createClient({ url, key, retries: 0 });

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");

await hookhaul.tenants.put({ id: "acme", name: "Acme" });
const endpoint = await hookhaul.endpoints.create({
  tenant: "acme",
  url: `http://127.0.0.1:${server.address().port}/`,
  event_types: ["payment.*"],
});
const webhook = new Webhook(endpoint.secret);

server.on("request", async (request, response) => {
  const body = await text(request);
  try {
    webhook.verify(body, request.headers);
    console.log(`verified ${body}`);
    response.writeHead(204).end();
  } catch (error) {
    console.log(`refused: ${error.message}`);
    response.writeHead(401).end(error.message);
  }
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => hookhaul.endpoints.delete({ id: endpoint.id }).finally(() => process.exit()));
}
console.log(`listening at ${endpoint.url}`);
