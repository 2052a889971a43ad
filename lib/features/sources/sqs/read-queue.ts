import type { Publish } from "@/lib/features/sources/kind";
import type { Log } from "@/lib/platform/telemetry/log";
import { messageOf } from "./messages";
import type { Queue, QueueIdentity, ReceivedMessage } from "./queue";

interface ReadOptions {
  queue: Queue;
  identity: QueueIdentity;
  log: Log;
  publish: Publish;
  stopping: AbortSignal;
}

/** A poll returns at most ten messages. A FIFO queue gives a group's messages to one poller at a time. */
const MAX_POLLERS = 16;

/** AWS charges for each request, so an idle queue has one poller, and each poll that finds messages adds another. */
export async function readQueue({ queue, identity, log, publish, stopping }: ReadOptions): Promise<void> {
  const pollers = new Set<Promise<void>>();
  const errors: unknown[] = [];
  const goesOn = () => !stopping.aborted && errors.length === 0;

  function addPoller(): void {
    const poller = poll(pollers.size === 0)
      .catch((error: unknown) => void errors.push(error))
      .finally(() => pollers.delete(poller));
    pollers.add(poller);
  }

  async function poll(staysWhenIdle: boolean): Promise<void> {
    while (goesOn()) {
      const messages = await queue.receive();
      if (messages.length > 0) await handle(messages);
      else if (!staysWhenIdle) return;
    }
  }

  async function handle(messages: ReceivedMessage[]): Promise<void> {
    // Messages that are not released return when their visibility timeout ends.
    if (!goesOn()) return queue.release(messages).catch(() => {});
    if (pollers.size < MAX_POLLERS) addPoller();
    await publish(messages.map((message) => messageOf(message, identity)));
    const codes = await queue.delete(messages);
    if (codes.length > 0)
      log.warn({ codes }, "SQS did not delete some messages, so they will return as duplicates");
  }

  addPoller();
  while (pollers.size > 0) await Promise.all(pollers);
  if (errors.length > 0) throw errors[0];
}
