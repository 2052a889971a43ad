import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const OWN_IMPORT = /(from |import\()"(@\/|\.\.?\/)([^"]*)"/g;

/** tsc does not rewrite imports, and a user's compiler cannot resolve `@/` and may require file extensions. */
export function linkDeclarations(root: string): void {
  const names = readdirSync(root, { recursive: true, encoding: "utf8" });
  for (const file of names.filter((name) => name.endsWith(".d.ts")).map((name) => join(root, name))) {
    const linked = readFileSync(file, "utf8").replace(
      OWN_IMPORT,
      (_match, lead: string, base: string, path: string) => {
        const target = base === "@/" ? join(root, path) : join(dirname(file), base, path);
        const module = existsSync(`${target}.d.ts`) ? target : join(target, "index");
        return `${lead}"./${relative(dirname(file), module)}.js"`;
      },
    );
    writeFileSync(file, linked);
  }
}
