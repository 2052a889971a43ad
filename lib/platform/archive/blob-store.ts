/** File storage. Names may contain slashes. */
export interface BlobStore {
  /** Resolves once the file would survive a crash. */
  put(name: string, content: Buffer): Promise<void>;
  get(name: string): Promise<Buffer>;
  /** The names inside `folder` that sort after `after`, in order. */
  list(folder: string, after: string): AsyncIterable<string>;
}

/** The archive is unreachable or damaged. The message is for the operator. */
export class ArchiveError extends Error {
  override readonly name = "ArchiveError";
}
