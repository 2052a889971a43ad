/** Milliseconds on the system's monotonic clock, which is the same in every process. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6;
