// Preloaded into a web process, so that tests which sign in many times do not pay the full cost of each hash.
// With HOLD_SCRYPT set, no hash finishes until the process receives SIGUSR2.
const crypto = process.getBuiltinModule("node:crypto");

const { scrypt } = crypto;
const released = process.env.HOLD_SCRYPT && new Promise((resolve) => process.on("SIGUSR2", resolve));
crypto.scrypt = async (password, salt, length, cost, callback) => {
  await released;
  scrypt(password, salt, length, { ...cost, N: 16 }, callback);
};
process.getBuiltinModule("node:module").syncBuiltinESMExports();
