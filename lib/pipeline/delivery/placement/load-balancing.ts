/** A worker that is draining reports this many busy lanes, so that nobody hands it more. */
export const DRAINING_BUSY_LANES = 2 ** 30;
/** One that has missed two renewals may be dead. */
export const isUnresponsive = (silentMs: number) => silentMs > 2500;

/** The worker to pass lanes to, if this one has clearly more than its part. The margin keeps lanes from bouncing. */
export function findLessLoadedPeer(
  busyLanes: number,
  peers: { id: string; busyLanes: number; silentMs: number }[],
): string | undefined {
  const [lightest] = peers
    .filter(({ silentMs }) => !isUnresponsive(silentMs))
    .sort((a, b) => a.busyLanes - b.busyLanes);
  return lightest && busyLanes > lightest.busyLanes * 1.5 + 1 ? lightest.id : undefined;
}
