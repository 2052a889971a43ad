/** Milliseconds on the system's monotonic clock, which every process reads alike. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6;
