import { fork } from "node:child_process";
import { once } from "node:events";
import { bundleOf } from "@/bench/bundles";

/** In columns, which cost the receiver least. */
export interface Arrivals {
  endpoints: number[];
  ids: string[];
  times: number[];
  /** Some of the requests, as they came over the wire. */
  samples: { endpoint: number; request: Buffer; date: number }[];
}

export interface Commands {
  /** Endpoint n is the path /n, and answers after `replyMs[n]`. Gives the port. */
  listen(options: { responseMs: number[]; tls: { key: string; cert: string } | undefined }): Promise<number>;
  count(): Promise<number>;
  /** The event ids of the newest arrivals. */
  latest(count: number): Promise<string[]>;
  /** Hands over the arrivals and starts afresh. */
  take(): Promise<Arrivals>;
}

export interface Question {
  number: number;
  command: keyof Commands;
  argument: unknown;
}

/** A process that stands in for every endpoint. */
export class Receiver {
  private readonly child = fork(bundleOf("receiver"), {
    execArgv: [],
    env: { NODE_ENV: "production" },
    serialization: "advanced",
  });
  private readonly exited = once(this.child, "exit");
  private readonly waiting = new Map<number, Asker>();
  private asked = 0;
  readonly pid = this.child.pid!;

  constructor() {
    this.child.on("message", ({ number, answer }: { number: number; answer: never }) => {
      this.waiting.get(number)!.resolve(answer);
      this.waiting.delete(number);
    });
    this.child.on("exit", () =>
      this.waiting.forEach(({ reject }) => reject(new Error("The receiver ended."))),
    );
  }

  ask<Name extends keyof Commands>(command: Name, ...[argument]: Parameters<Commands[Name]>) {
    return new Promise<Awaited<ReturnType<Commands[Name]>>>((resolve, reject) => {
      const number = this.asked++;
      this.waiting.set(number, { resolve, reject });
      this.child.send({ number, command, argument } satisfies Question, (error) => error && reject(error));
    });
  }

  async stop(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.exited;
  }
}

interface Asker {
  resolve(answer: never): void;
  reject(error: Error): void;
}
