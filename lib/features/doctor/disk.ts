import { statfs } from "node:fs/promises";
import { fault, type Finding } from "./finding";

/** Postgres writes its log in files of 16 MB, and stops when it cannot make the next. */
const MIN_FREE_MB = 32;

/** For the private database. SQL cannot tell how much space another server has. */
export async function checkDisk(dataFolder: string): Promise<Finding | undefined> {
  const { bavail, bsize } = await statfs(dataFolder);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  if (freeMb >= MIN_FREE_MB) return undefined;
  return fault(
    `The disk of ${dataFolder} is full, with ${freeMb} MB left. Free some space, or enlarge the disk.`,
  );
}
