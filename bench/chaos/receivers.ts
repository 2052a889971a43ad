import { fork } from "node:child_process";
import { once } from "node:events";
import type { Arrival } from "./logs";

export type Behavior =
  "healthy" | "slow" | "flaky" | "503 in the outage" | "resets in the outage" | "dead" | "hanging";

/** A slow receiver's average. */
export const SLOW_MS = 200;
/** The only path on which a dead receiver responds. */
export const NEW_PATH = "/new-path";

export interface Listener {
  name: string;
  behavior: Behavior;
  /** The signing key, in base64. */
  key: string;
}

export type Command =
  { do: "listen"; listeners: Listener[]; seed: number } | { do: "outage"; on: boolean } | { do: "finish" };

export interface Report {
  arrivals: Arrival[];
  ports?: number[];
  last?: true;
}

/** Receivers on loopback, in a process of their own so that nothing else in the run delays their timestamps. */
export class Receivers {
  /** Fills as requests end. */
  readonly arrivals: Arrival[] = [];
  private readonly child = fork(new URL("receiver-process.ts", import.meta.url));
  private readonly exited = once(this.child, "exit");

  constructor() {
    this.child.on("message", ({ arrivals }: Report) => arrivals.forEach((line) => this.arrivals.push(line)));
  }

  /** Returns an origin for each listener. */
  async listen(listeners: Listener[], seed: number): Promise<string[]> {
    const ports = await this.call({ do: "listen", listeners, seed }, "ports");
    return ports.map((port) => `http://127.0.0.1:${port}`);
  }

  setOutage(on: boolean): void {
    this.child.send({ do: "outage", on } satisfies Command);
  }

  /** The whole log, with the requests that are still open. */
  async finish(): Promise<Arrival[]> {
    await this.call({ do: "finish" }, "last");
    return this.arrivals;
  }

  async stop(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.exited;
  }

  private call<Field extends keyof Report>(command: Command, field: Field) {
    return new Promise<NonNullable<Report[Field]>>((resolve, reject) => {
      void this.exited.then(() => reject(new Error("The receivers' process exited.")));
      this.child.on("message", (report: Report) => report[field] && resolve(report[field]));
      this.child.send(command);
    });
  }
}
