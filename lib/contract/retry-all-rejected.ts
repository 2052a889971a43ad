interface Counts {
  accepted: number;
  rejected: number;
}

/** One request to retry all rejected messages has a time limit. This repeats it to the end, and adds up the counts. */
export async function retryAllRejected(
  request: (cursor: string | undefined) => Promise<Counts & { next_cursor: string | null }>,
): Promise<Counts> {
  const counts = { accepted: 0, rejected: 0 };
  let cursor: string | undefined;
  do {
    const { accepted, rejected, next_cursor } = await request(cursor);
    counts.accepted += accepted;
    counts.rejected += rejected;
    cursor = next_cursor ?? undefined;
  } while (cursor);
  return counts;
}
