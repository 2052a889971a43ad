import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { LOOPBACK } from "@/cli/launcher/servers/ports";

/** Listens on a free loopback port until this process exits, and returns the origin. */
export async function listen(handle: RequestListener): Promise<string> {
  const server = createServer(handle).listen(0, LOOPBACK).unref();
  await once(server, "listening");
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}
