// Preloaded into a process whose machine's clock is to be SHIFT_CLOCK_MS ahead. SIGUSR2 corrects the clock.
let shiftMs = Number(process.env.SHIFT_CLOCK_MS);
process.on("SIGUSR2", () => (shiftMs = 0));

const TrueDate = Date;
const trueNow = Date.now;
TrueDate.now = () => trueNow() + shiftMs;
globalThis.Date = new Proxy(TrueDate, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length ? args : [target.now()], subclass),
});
Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + shiftMs });
