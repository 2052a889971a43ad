import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** What each folder may import besides itself. */
const MAY_IMPORT = {
  "lib/contract": [],
  "lib/platform": ["lib/contract"],
  "lib/pipeline": ["lib/platform", "lib/contract"],
  "lib/features": ["lib/pipeline", "lib/platform", "lib/contract"],
  "lib/api": ["lib/features", "lib/platform", "lib/contract"],
  cli: ["lib/features", "lib/platform", "lib/contract", "sdk"],
  sdk: ["lib/contract"],
  components: ["lib/contract", "sdk"],
  app: ["components", "lib/contract", "sdk"],
  server: ["lib"],
  worker: ["lib"],
};
const IN_BROWSERS = ["lib/contract", "sdk", "components"];
const WITH_NEXT = ["app", "components", "server"];

const importDirections = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  files: [`${folder}/**`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          { regex: "(^|/)\\.\\./", message: "Import by @/, so that the direction can be checked." },
          {
            regex: `^@/(?!(${[folder, ...allowed].join("|")})(/|$)|package\\.json$)`,
            message: `${folder} may import only ${allowed.join(", ") || "itself"}.`,
          },
          ...(IN_BROWSERS.includes(folder) ? [{ regex: "^node:", message: "This runs in browsers." }] : []),
          ...(WITH_NEXT.includes(folder)
            ? []
            : [{ regex: "^(next|react)(/|-|$)", message: "Only the pages load Next.js and React." }]),
        ],
      },
    ],
  },
}));

export default typescript.config(
  { ignores: ["dist", ".next", "next-env.d.ts", "lib/platform/database/generated", "test-results"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["**/*.ts", "**/*.tsx"],
    ignores: ["tests/**"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/await-thenable": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": ["error", { checksVoidReturn: { attributes: false } }],
    },
  },
  importDirections,
  {
    files: ["cli/**"],
    // The launcher probes and creates its private servers before there is a database to open.
    ignores: ["cli/launcher/servers/{postgres,redis}.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...[
          "MemberExpression[property.name=/^(prisma|query|transaction)$/]",
          "ObjectPattern > Property[key.name=/^(prisma|query|transaction)$/]",
          "ImportSpecifier[imported.name=/^(sql|Database)$/]",
          "ImportDeclaration[source.value=/^(pg|ioredis|bullmq|@prisma)\\b/]",
        ].map((selector) => ({
          selector,
          message: "The CLI holds no queries. Call a function in lib/features.",
        })),
      ],
    },
  },
);
