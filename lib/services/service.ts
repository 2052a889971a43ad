import type { InputOf, Operation, ReplyOf } from "@/lib/contract/operation";
import { Publisher } from "@/lib/engine/publish/publisher";
import { WaitingRoom } from "@/lib/engine/pull/waiting-room";
import type { Store } from "@/lib/infra/database/database";
import type { Runtime } from "@/lib/infra/runtime";
import { authorize, type Actor } from "./access/actor";
import { Authenticator } from "./access/authenticator";
import { GuessThrottle } from "./access/guess-throttle";
import { Quotas, type Usage } from "./access/quotas";
import type { KeyedRequest } from "./once";

export interface Context extends Runtime {
  authenticator: Authenticator;
  guesses: GuessThrottle;
  publisher: Publisher;
  quotas: Quotas;
  waitingRoom: WaitingRoom;
}

export function createContext(runtime: Runtime): Context {
  return {
    ...runtime,
    authenticator: new Authenticator(runtime),
    guesses: new GuessThrottle(runtime.queues),
    publisher: new Publisher(runtime),
    quotas: new Quotas(runtime.queues),
    waitingRoom: new WaitingRoom(runtime),
  };
}

export interface Connection {
  /** Aborts when the caller hangs up. */
  gone: AbortSignal;
  /** Throws if the caller's key or session has ended since the request began. */
  checkAccess(): Promise<void>;
}

/** Who is asking, and what came along with the request. */
export interface Caller {
  actor: Actor;
  /** Where the caller reaches Hookhaul, for links. */
  baseUrl: string;
  connection?: Connection;
  idempotencyKey?: string | undefined;
  /** Set while the request holds the claim on its key. */
  keyed?: KeyedRequest;
  traceparent?: string | undefined;
  /** More to save in the transaction that creates or edits an endpoint. */
  withEndpoint?: (transaction: Store, endpointId: string) => Promise<void>;
  /** Hears of each limit that the request counts towards. */
  onUsage?: (usage: Usage) => void;
}

/** `createdNothing` marks the case that an operation's `okWhen` describes. */
export type Result<Op> = Op extends { okWhen: string }
  ? ReplyOf<Op> & { createdNothing: boolean }
  : ReplyOf<Op>;

type Run<Op> = (input: InputOf<Op>, caller: Caller, context: Context) => Promise<Result<Op>>;

type Service<Op extends Operation> = Run<Op> & { operation: Op };

export interface AnyService {
  (input: never, caller: Caller, context: Context): Promise<unknown>;
  operation: Operation;
}

/** One thing that a user can do. It refuses a caller who lacks the operation's permission. */
export function service<Op extends Operation>(operation: Op, run: Run<Op>): Service<Op> {
  const authorized: Run<Op> = async (input, caller, context) => {
    authorize(caller.actor, operation.permission);
    if (operation.manualSend) await context.quotas.spendManualSend(caller);
    return run(input, caller, context);
  };
  return Object.assign(authorized, { operation });
}
