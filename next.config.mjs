process.env.NEXT_TELEMETRY_DISABLED = "1";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  // Otherwise Next.js writes an AGENTS.md into the checkout and asks the network about upgrades.
  agentRules: false,
  allowedDevOrigins: ["127.0.0.1"],
  images: { unoptimized: true },
  // `npm run typecheck` covers the pages, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { agentUpgrade: false, serverMinification: false },
  webpack(config) {
    // Tracing lists the files of a standalone deployment, which Hookhaul does not use.
    config.plugins = config.plugins.filter((plugin) => plugin.constructor.name !== "TraceEntryPointsPlugin");
    return config;
  },
};
