import https from "node:https";
import { issue } from "./certificates";
import { listen, startHttpClient } from "./support";

export const root = await issue();
export const { key, cert } = await issue({ issuer: root, names: ["secure.test"] });
export const zone = { "secure.test": { addresses: ["127.0.0.1"] } };
export const trusting = (settings = {}) => startHttpClient({ ca: root.cert, zone, ...settings });

export async function secure(server) {
  const resumed = [];
  server.on("secureConnection", (socket) => resumed.push(socket.isSessionReused()));
  const listener = await listen(server);
  return Object.assign(listener, { resumed, url: `https://secure.test:${listener.port}` });
}

export const httpsReceiver = (answer = (_, response) => response.end(), options = {}) =>
  secure(https.createServer({ key, cert, ...options }, answer));
