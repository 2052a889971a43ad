import { buildBundles } from "@/bench/bundles";
import { chromiumPath } from "./programs";

/** Runs once, since test files that install at the same time would get in each other's way. */
export default async function setUp(): Promise<void> {
  chromiumPath();
  await buildBundles();
}
