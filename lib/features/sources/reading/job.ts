import { Publisher } from "@/lib/pipeline/publish/publisher";
import { repeat } from "@/lib/platform/async/repeat";
import { sql } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import { SourceReader } from "./source-reader";

const CHECK_INTERVAL_MS = 1000;

/** Keeps one reader for each source, and replaces it when the source changes. */
export function startSourcesJob(runtime: Runtime, stopping: AbortSignal): () => Promise<void> {
  const { db, log } = runtime;
  const readers = new Map<string, SourceReader>();
  /** Readers that are still finishing a page. The next reader of their source waits for that. */
  const finishing = new Map<string, Promise<void>>();
  let publisher: Publisher | undefined;

  function stopReader(id: string): void {
    const stopped = readers.get(id)!.stop();
    readers.delete(id);
    finishing.set(
      id,
      stopped.then(() => void finishing.delete(id)),
    );
  }

  const stopChecking = repeat(log, "check for sources", CHECK_INTERVAL_MS, async () => {
    const rows = await db.query<{ id: string; revision: number }>(sql`SELECT id, revision FROM sources`);
    const revisions = new Map(rows.map(({ id, revision }) => [id, revision]));
    for (const [id, reader] of readers) if (revisions.get(id) !== reader.source.revision) stopReader(id);

    const unread = [...revisions.keys()].filter((id) => !readers.has(id) && !finishing.has(id));
    if (unread.length === 0) return;
    for (const source of await db.prisma.source.findMany({ where: { id: { in: unread } } })) {
      if (stopping.aborted) return;
      publisher ??= new Publisher(runtime);
      readers.set(source.id, new SourceReader({ ...runtime, publisher }, source));
    }
  });

  return async () => {
    for (const id of readers.keys()) stopReader(id);
    await Promise.all([stopChecking(), ...finishing.values()]);
  };
}
