import { getRequestListener } from "@hono/node-server";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { createServer } from "node:http";
import { createApi } from "@/lib/api/app";
import { Publisher } from "@/lib/pipeline/publish/publisher";
import type { EventToStore } from "@/lib/pipeline/publish/sql/insert-events";
import type { Sql, Statement } from "@/lib/platform/database/database";
import { listen, runProcess } from "@/lib/platform/process/lifecycle";
import type { Runtime } from "@/lib/platform/process/runtime";
import { createContext } from "@/lib/features/common/service";
import { QUEUE, type DeliveryJob } from "./jobs";

const INTO_PENDING = /INSERT INTO pending_deliveries \([^)]*\)/;

const overriding = <Original extends object>(original: Original, members: Partial<Original>): Original =>
  Object.assign(Object.create(original) as Original, members);

/**
 * Without its INSERT, that part of the publish statement is a SELECT which nothing reads, so Postgres skips it.
 * The statement also skips looking up which lanes are leased.
 */
const withoutPending = (db: Sql): Sql => ({
  query: ({ text, values }) =>
    db.query({
      text: text.replace(INTO_PENDING, "").replace("lease_id IS NOT NULL", "false"),
      values,
    } as Statement),
});

/** Hookhaul's publisher, but it queues a job for each delivery, and neither fills nor wakes a lane. */
class JobPublisher extends Publisher {
  private readonly queue: Queue<DeliveryJob>;

  constructor(runtime: Runtime) {
    const { db, queues, settings } = runtime;
    super({
      ...runtime,
      db: overriding(db, { reserve: (...pool) => withoutPending(db.reserve(...pool)) }),
      queues: overriding(queues, { wakeLanes() {} }),
    });
    this.queue = new Queue(QUEUE, {
      connection: new Redis(settings.redisUrl),
      streams: { events: { maxLen: 100 } },
    });
  }

  protected override async write(events: EventToStore[]) {
    const insertion = await super.write(events);
    if (!insertion.stored) return insertion;
    await this.queue.addBulk(
      events.flatMap(({ id: eventId, deliveries }) =>
        deliveries.map(({ id, endpointId }) => ({
          name: "send",
          data: { deliveryId: id, eventId, endpointId },
        })),
      ),
    );
    return insertion;
  }
}

await runProcess("web", async (runtime) => {
  const context = { ...createContext(runtime), publisher: new JobPublisher(runtime) };
  const api = getRequestListener(createApi(context).fetch, { overrideGlobalObjects: true });
  const server = createServer(
    { keepAliveTimeout: 65_000 },
    (request, response) => void api(request, response),
  );
  const port = await listen(server, runtime.settings.host, runtime.settings.port, "PORT");
  return { port, drain: async () => void server.close() };
});
