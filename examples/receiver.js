// A receiver to try Hookhaul with: node examples/receiver.js <the endpoint's secret> [port]
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const [secret, port = 4000] = process.argv.slice(2);
const webhook = new Webhook(secret);

createServer(async (request, response) => {
  const body = await text(request);
  try {
    webhook.verify(body, request.headers);
    console.log(`verified ${body}`);
    response.writeHead(204).end();
  } catch (error) {
    console.log(`refused: ${error.message}`);
    response.writeHead(401).end(error.message);
  }
}).listen(port, "127.0.0.1");
