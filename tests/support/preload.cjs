// Preloaded into the processes under test, to save CPU time that no test depends on.

// Optimizing Prisma's WebAssembly takes longer than most of these processes run.
process.getBuiltinModule("node:v8").setFlagsFromString("--liftoff-only");

// Password hashes use a low cost. The upgrade test runs without this file, and so covers the real cost.
// With HOLD_SCRYPT set, no hash finishes until the process receives SIGUSR2.
const crypto = process.getBuiltinModule("node:crypto");

const { scrypt } = crypto;
const released = process.env.HOLD_SCRYPT && new Promise((resolve) => process.on("SIGUSR2", resolve));
crypto.scrypt = async (password, salt, length, cost, callback) => {
  await released;
  scrypt(password, salt, length, { ...cost, N: Math.min(cost.N, 16) }, callback);
};
process.getBuiltinModule("node:module").syncBuiltinESMExports();
