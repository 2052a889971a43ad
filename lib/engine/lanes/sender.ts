import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { noteHeldBack, noteStart } from "@/lib/engine/policy/delay";
import { judge, judgeAlone } from "@/lib/engine/policy/judge";
import { nextStartAt, takeToken } from "@/lib/engine/policy/pace";
import { judgeUnsent } from "@/lib/engine/policy/unsent";
import { traceAttempt } from "@/lib/engine/telemetry/spans";
import { sendAttempt } from "@/lib/engine/webhook/attempt";
import { transform, unsentAttempt } from "@/lib/engine/webhook/transform";
import { isOwnFailure as failedInHookhaul } from "@/lib/infra/outbound/failures";
import type { Runtime } from "@/lib/infra/runtime";
import type { Lane } from "./lane";
import type { Job, Track } from "./track";

/** A lane's sending side: makes the attempt for a job that may start, and judges what came of it. */
export class Sender {
  probeInFlight = false;
  transforming = false;

  constructor(
    private readonly lane: Lane,
    private readonly runtime: Runtime,
  ) {}

  send(job: Required<Job>, track: Track): Promise<void> {
    const { transformation } = this.lane.setup.destination!.config;
    return transformation && !job.batch ? this.transformFirst(job, track) : this.attempt(job, track);
  }

  private async attempt(job: Required<Job>, track: Track): Promise<void> {
    const { delivery, message, batch, isProbe: claimedAsProbe } = job;
    const { lane } = this;
    const destination = lane.setup.destination!;
    const { config } = batch ?? destination;
    const startedAt = (lane.activeAt = Date.now());
    const { target } = lane.state;
    const ownMs = noteStart(lane.state, job, config, startedAt);
    const isProbe = claimedAsProbe && lane.state.open !== undefined;
    takeToken(lane.state, config, startedAt);
    this.probeInFlight ||= isProbe;

    const mayResend = () => this.payForResend(config);
    const attempt = await (batch?.send(mayResend) ??
      sendAttempt(destination, message, delivery.deliveryId, delivery.attempts + 1, mayResend));

    const { tracer } = this.runtime;
    if (tracer) for (const sent of batch?.sent ?? [{ message, attempt }]) traceAttempt(tracer, lane.id, sent);
    if (isProbe) this.probeInFlight = false;
    const { state, tenantId } = lane;
    const at = (lane.activeAt = Date.now());
    const isOwnFailure = failedInHookhaul(attempt.failure);
    const trial = { delivery, isProbe, startedAt, reply: attempt.reply, isOwnFailure };
    const moved = target !== state.target;
    if (attempt.failure && !moved && !isOwnFailure) state.lastFailure = { ...attempt.failure, at: startedAt };
    const random = Math.random();
    const verdict = moved ? judgeAlone(config, trial, at, random) : judge(state, config, trial, at, random);
    const freeAt = Math.max(nextStartAt(state, config, at), state.open?.until ?? 0);
    const isHeldBack = freeAt > at || lane.isFull(track);
    if (isHeldBack && !isOwnFailure) noteHeldBack(state, startedAt, freeAt);
    const outcome = {
      lane: lane.id,
      tenantId,
      delivery,
      attempt,
      verdict,
      state: verdict.stateChanged ? { ...state } : undefined,
      at,
      deliverAt: message.deliverAt,
      ownMs,
      isOwnFailure,
    };
    lane.record(outcome);
    batch?.outcomesOfRiders(outcome, random).forEach((rider) => lane.record(rider));
  }

  /** The receiver may have seen the first try, so a second within the attempt needs a token too. */
  private payForResend(config: DeliveryConfig): boolean {
    const { state } = this.lane;
    const now = Date.now();
    if (nextStartAt(state, config, now) > now) return false;
    takeToken(state, config, now);
    return true;
  }

  /** One at a time, so that a backlog holds one slot while it waits, and the rate limit counts requests as they leave. */
  private async transformFirst(job: Required<Job>, track: Track): Promise<void> {
    const { lane } = this;
    const { delivery } = job;
    const { revision, tenantId } = lane;
    const { url, config } = lane.setup.destination!;
    const { transformer } = this.runtime;
    const askedAt = Date.now();
    this.transforming = true;
    const { message, failure } = await transform(transformer, tenantId, config, job.message);
    this.transforming = false;
    lane.changed();

    const at = (lane.activeAt = Date.now());
    const isOwnFailure = failure?.isOwn ?? false;
    if (!isOwnFailure && transformer.isSetApart(tenantId)) noteHeldBack(lane.state, askedAt, at);
    if (revision !== lane.revision || !lane.maySendAt(at)) {
      lane.forget(delivery);
      return track.scan.rewind(delivery.dueAt);
    }
    if (message) return this.attempt({ ...job, message }, track);
    const attempt = unsentAttempt(url, delivery.deliveryId, delivery.attempts + 1, failure);
    const verdict = judgeUnsent(failure, delivery);
    lane.record({
      lane: lane.id,
      tenantId,
      delivery,
      attempt,
      verdict,
      state: undefined,
      at,
      deliverAt: job.message.deliverAt,
      ownMs: isOwnFailure ? noteStart(lane.state, job, config, at) : 0,
      isOwnFailure,
    });
  }
}
