import { go } from "./go";
import { node } from "./node";
import { php } from "./php";
import { python } from "./python";
import { ruby } from "./ruby";

/**
 * A whole receiver in each language, whose first comment says how to run it. They use no Standard Webhooks library,
 * since those decode every secret as Base64, and an endpoint's secret may be plain text.
 */
export const SNIPPETS = { "Node.js": node, Python: python, Go: go, Ruby: ruby, PHP: php };
