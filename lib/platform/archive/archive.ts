import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { DAY_MS } from "@/lib/contract/durations";
import { createdAt, firstUuidAt, hexOf, newUuid, uuidOf } from "@/lib/contract/ids";
import { s3BlobStore } from "./s3-store";
import { folderBlobStore } from "./folder-store";
import type { ArchiveSettings } from "./settings";
import { ArchiveError, type BlobStore } from "./blob-store";

type Kind = "events" | "audit" | "erasures";

/** A line of a file. Its id ends in the 32 digits of a UUID. */
interface Line {
  id: string;
}

/** A file is named for its first id, its last id, and an id from when it was written. */
const FILE_NAME = /\/([0-9a-f]{32})_([0-9a-f]{32})_([0-9a-f]{32})\.jsonl\.gz$/;

const hexIn = ({ id }: Line) => id.slice(-32);
const dayOf = (uuid: string) => createdAt(uuid).slice(0, 10);

/** Files are only ever added, so a write that is repeated after a crash cannot spoil an earlier one. */
export class Archive {
  private constructor(private readonly shelf: BlobStore) {}

  static async open(settings: ArchiveSettings): Promise<Archive> {
    return new Archive("folder" in settings ? folderBlobStore(settings.folder) : await s3BlobStore(settings));
  }

  /** Writes lines under the day of the first, in the order of their ids. Resolves only once it has read the same bytes back. */
  async write(kind: Kind, lines: Line[]): Promise<void> {
    const [first, last] = [lines[0], lines.at(-1)];
    if (!first || !last) return;
    const name = `${kind}/${dayOf(uuidOf(first.id))}/${hexIn(first)}_${hexIn(last)}_${hexOf(newUuid())}.jsonl.gz`;
    const text = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    await this.shelf.put(name, await promisify(gzip)(text));
    if (!text.equals(await this.unpack(name))) {
      throw new ArchiveError(
        `${name} came back from the archive changed: check the storage behind HOOKHAUL_ARCHIVE.`,
      );
    }
  }

  /** The lines of a time range, oldest first and a file's worth at a time. Of two with one id, the later written counts. */
  async *read<Read extends Line>(kind: Kind, sinceMs: number, untilMs: number): AsyncGenerator<Read[]> {
    const [from, before] = [hexOf(firstUuidAt(sinceMs)), hexOf(firstUuidAt(untilMs))];
    const waiting = new Map<string, { line: Read; written: string }>();
    const takeBefore = (end: string) =>
      [...waiting.keys()]
        .filter((id) => id < end)
        .sort()
        .map((id) => {
          const { line } = waiting.get(id)!;
          waiting.delete(id);
          return line;
        });

    // Just past the day before. Given the day's own name, some S3 servers skip all that is in it.
    const start = `${kind}/${dayOf(firstUuidAt(sinceMs - DAY_MS))}~`;
    for await (const name of this.shelf.list(kind, start)) {
      const [, first, last = "", written = ""] = FILE_NAME.exec(name) ?? [];
      if (!first || last < from) continue;
      if (first >= before) break;
      yield takeBefore(first);
      for (const text of (await this.unpack(name)).toString().trimEnd().split("\n")) {
        const line = JSON.parse(text) as Read;
        const id = hexIn(line);
        if (id >= from && written > (waiting.get(id)?.written ?? "")) waiting.set(id, { line, written });
      }
    }
    yield takeBefore(before);
  }

  private async unpack(name: string): Promise<Buffer> {
    const packed = await this.shelf.get(name);
    const unpacked = await promisify(gunzip)(packed).catch(() => undefined);
    if (unpacked?.length) return unpacked;
    throw new ArchiveError(
      `${name} in the archive is damaged: put back a good copy, or move it away to go on without it.`,
    );
  }
}
