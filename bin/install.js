import "./check-node.js";
import { spawnSync } from "child_process";
import { existsSync, readFileSync } from "fs";

const packagesIn = (lock) => (existsSync(lock) ? JSON.parse(readFileSync(lock, "utf8")).packages : {});

// npm writes this second lock file last, so an interrupted install counts as none.
const installed = packagesIn("node_modules/.package-lock.json");
const upToDate = Object.entries(packagesIn("package-lock.json")).every(([path, wanted]) =>
  installed[path] ? installed[path].version === wanted.version : path === "" || wanted.optional,
);

if (!upToDate) {
  console.error("Installing dependencies with npm ci");
  // The build needs the development dependencies, also under NODE_ENV=production.
  const npm = spawnSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { stdio: ["ignore", 2, 2] });
  process.exit(npm.status === 0 ? 0 : 1);
}
