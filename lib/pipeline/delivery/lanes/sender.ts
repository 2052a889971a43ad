import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { recordReceiverDelay, recordAttemptStart } from "@/lib/pipeline/rollups/sla-attribution";
import { classifyAttempt, classifyWithoutLaneState } from "@/lib/pipeline/delivery/retries/classify-attempt";
import { nextStartAt, takeToken } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import { classifyTransformFailure } from "@/lib/pipeline/delivery/retries/transform-failure";
import { traceAttempt } from "@/lib/pipeline/telemetry/spans";
import { sendAttempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { transformMessage, failedTransformAttempt } from "@/lib/pipeline/transform/transform-message";
import { isInternalFailure as failedInHookhaul } from "@/lib/platform/http-client/failures";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Lane } from "./lane";
import type { QueuedDelivery, SendQueue } from "./send-queue";

/** A lane's sending side: makes the attempt for a job that may start, and judges what came of it. */
export class Sender {
  probeInFlight = false;
  transforming = false;

  constructor(
    private readonly lane: Lane,
    private readonly runtime: Runtime,
  ) {}

  send(job: Required<QueuedDelivery>, track: SendQueue): Promise<void> {
    const { transformation } = this.lane.setup.destination!.config;
    return transformation && !job.batch ? this.transformFirst(job, track) : this.attempt(job, track);
  }

  private async attempt(job: Required<QueuedDelivery>, track: SendQueue): Promise<void> {
    const { delivery, message, batch, isProbe: claimedAsProbe } = job;
    const { lane } = this;
    const destination = lane.setup.destination!;
    const { config } = batch ?? destination;
    const startedAt = (lane.activeAt = Date.now());
    const { target } = lane.state;
    const ownMs = recordAttemptStart(lane.state, job, config, startedAt);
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
    const trial = { delivery, isProbe, startedAt, response: attempt.response, isOwnFailure };
    const moved = target !== state.target;
    if (attempt.failure && !moved && !isOwnFailure) state.lastFailure = { ...attempt.failure, at: startedAt };
    const random = Math.random();
    const classification = moved
      ? classifyWithoutLaneState(config, trial, at, random)
      : classifyAttempt(state, config, trial, at, random);
    const freeAt = Math.max(nextStartAt(state, config, at), state.open?.until ?? 0);
    const isHeldBack = freeAt > at || lane.isFull(track);
    if (isHeldBack && !isOwnFailure) recordReceiverDelay(state, startedAt, freeAt);
    const outcome = {
      lane: lane.id,
      tenantId,
      delivery,
      attempt,
      classification,
      state: classification.stateChanged ? { ...state } : undefined,
      at,
      deliverAt: message.deliverAt,
      ownMs,
      isOwnFailure,
    };
    lane.record(outcome);
    batch?.outcomesOfMembers(outcome, random).forEach((rider) => lane.record(rider));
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
  private async transformFirst(job: Required<QueuedDelivery>, track: SendQueue): Promise<void> {
    const { lane } = this;
    const { delivery } = job;
    const { revision, tenantId } = lane;
    const { url, config } = lane.setup.destination!;
    const { transformer } = this.runtime;
    const askedAt = Date.now();
    this.transforming = true;
    const { message, failure } = await transformMessage(transformer, tenantId, config, job.message);
    this.transforming = false;
    lane.changed();

    const at = (lane.activeAt = Date.now());
    const isOwnFailure = failure?.isOwn ?? false;
    if (!isOwnFailure && transformer.isSetApart(tenantId)) recordReceiverDelay(lane.state, askedAt, at);
    if (revision !== lane.revision || !lane.maySendAt(at)) {
      lane.forget(delivery);
      return track.cursor.rewind(delivery.dueAt);
    }
    if (message) return this.attempt({ ...job, message }, track);
    const attempt = failedTransformAttempt(url, delivery.deliveryId, delivery.attempts + 1, failure);
    const classification = classifyTransformFailure(failure, delivery);
    lane.record({
      lane: lane.id,
      tenantId,
      delivery,
      attempt,
      classification,
      state: undefined,
      at,
      deliverAt: job.message.deliverAt,
      ownMs: isOwnFailure ? recordAttemptStart(lane.state, job, config, at) : 0,
      isOwnFailure,
    });
  }
}
