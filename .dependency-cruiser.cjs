module.exports = {
  forbidden: [{ name: "no-import-cycle", severity: "error", from: {}, to: { circular: true } }],
  options: {
    exclude: "node_modules|/generated/",
    tsConfig: { fileName: "tsconfig.json" },
    // Imports of types count too.
    tsPreCompilationDeps: true,
  },
};
