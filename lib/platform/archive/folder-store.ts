import { existsSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ArchiveError, type BlobStore } from "./blob-store";

export function folderBlobStore(root: string): BlobStore {
  /** The folder is never created, since its absence may mean that a volume is not mounted. */
  async function inRoot<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      await stat(root);
      return await work();
    } catch (error) {
      throw new ArchiveError(
        `Cannot use the folder in HOOKHAUL_ARCHIVE (${(error as Error).message}): check that it exists, has free space and belongs to this user.`,
      );
    }
  }

  return {
    put: (name, content) =>
      inRoot(async () => {
        const path = join(root, name);
        const tempPath = `${path}.partial`;
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        try {
          await writeFile(tempPath, content, { mode: 0o600, flush: true });
          await rename(tempPath, path);
        } finally {
          await rm(tempPath, { force: true });
        }
        for (let folder = name; folder !== ".";) await syncFolder(join(root, (folder = dirname(folder))));
      }),
    get: (name) => inRoot(() => readFile(join(root, name))),
    async *list(folder, after) {
      const path = join(root, folder);
      const names = await inRoot(async () => (existsSync(path) ? readdir(path, { recursive: true }) : []));
      yield* names
        .map((name) => `${folder}/${name}`)
        .filter((name) => name > after)
        .sort();
    },
  };
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
