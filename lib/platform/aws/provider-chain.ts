import { fromNodeProviderChain } from "@aws-sdk/credential-providers";

// The package is pinned to a release that supports Node.js 20, so its warning about later releases does not apply.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** Caches the credentials, and renews temporary ones before they expire. */
export const providerChain = fromNodeProviderChain();
