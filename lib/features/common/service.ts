import type { InputOf, Operation, ResponseOf } from "@/lib/contract/operation";
import { Publisher } from "@/lib/pipeline/publish/publisher";
import { LongPolls } from "@/lib/pipeline/pull/long-polls";
import type { Runtime } from "@/lib/platform/process/runtime";
import { authorize, type Actor } from "@/lib/features/auth/actor";
import { Authenticator } from "@/lib/features/auth/authenticator";
import { PasswordThrottle } from "@/lib/features/auth/sign-in/password-throttle";
import { AccountMailer } from "@/lib/features/auth/users/account-mailer";
import { RateLimits, type RateLimitUsage } from "@/lib/features/auth/rate-limits";
import type { IdempotentRequest } from "@/lib/features/idempotency/records";

export interface Context extends Runtime {
  accountMailer: AccountMailer;
  authenticator: Authenticator;
  passwordThrottle: PasswordThrottle;
  publisher: Publisher;
  rateLimits: RateLimits;
  longPolls: LongPolls;
}

export function createContext(runtime: Runtime): Context {
  return {
    ...runtime,
    accountMailer: new AccountMailer(runtime),
    authenticator: new Authenticator(runtime),
    passwordThrottle: new PasswordThrottle(runtime.queues),
    publisher: new Publisher(runtime),
    rateLimits: new RateLimits(runtime.queues),
    longPolls: new LongPolls(runtime),
  };
}

interface ClientConnection {
  /** Aborts when the client disconnects. */
  disconnected: AbortSignal;
  /** Throws if the caller's key or session has ended since the request began. */
  checkAccess(): Promise<void>;
}

/** The authenticated actor, and the details of the request. */
export interface Caller {
  actor: Actor;
  /** Where the caller reaches Hookhaul, for links. */
  baseUrl: string;
  connection?: ClientConnection;
  idempotencyKey?: string | undefined;
  /** Set while the request holds the lock on its key. */
  idempotentRequest?: IdempotentRequest;
  traceparent?: string | undefined;
  /** Called for each rate limit that the request counts against. */
  onUsage?: (usage: RateLimitUsage) => void;
}

/** `createdNothing` marks the case that an operation's `okWhen` describes. */
export type ServiceResult<Op> = Op extends { okWhen: string }
  ? ResponseOf<Op> & { createdNothing: boolean }
  : ResponseOf<Op>;

type Run<Op> = (input: InputOf<Op>, caller: Caller, context: Context) => Promise<ServiceResult<Op>>;

type Service<Op extends Operation> = Run<Op> & { operation: Op };

export interface AnyService {
  (input: never, caller: Caller, context: Context): Promise<unknown>;
  operation: Operation;
}

/** A use case. It rejects a caller who lacks the operation's permission. */
export function service<Op extends Operation>(operation: Op, run: Run<Op>): Service<Op> {
  const authorized: Run<Op> = async (input, caller, context) => {
    authorize(caller.actor, operation.permission);
    if (operation.manualSend) await context.rateLimits.countManualSend(caller);
    return run(input, caller, context);
  };
  return Object.assign(authorized, { operation });
}
