/** A worker that is draining reports this many busy lanes, so that no worker hands off lanes to it. */
export const DRAINING_BUSY_LANES = 2 ** 30;
/** A worker that has missed two renewals may be dead. */
export const isUnresponsive = (silentMs: number) => silentMs > 2500;

/** The worker to hand off lanes to, if this worker is clearly busier. The margin keeps lanes from bouncing. */
export function findLessLoadedPeer(
  busyLanes: number,
  peers: { id: string; busyLanes: number; silentMs: number }[],
): string | undefined {
  const [leastLoaded] = peers
    .filter(({ silentMs }) => !isUnresponsive(silentMs))
    .sort((a, b) => a.busyLanes - b.busyLanes);
  return leastLoaded && busyLanes > leastLoaded.busyLanes * 1.5 + 1 ? leastLoaded.id : undefined;
}
