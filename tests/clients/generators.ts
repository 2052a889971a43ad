import { copyFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cached, maven, toolchain } from "@/tests/harness/toolchains";

const OAPI_CODEGEN = "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0";
const OAPI_RUNTIME = "github.com/oapi-codegen/runtime@v1.10.1";
const OPENAPI_GENERATOR = "org.openapitools:openapi-generator-cli:7.27.0";
const OPENAPI_PYTHON_CLIENT = "openapi-python-client==0.29.1";

/** These runs are short, so Java's optimising compiler would cost more than it saves. */
const QUICK_JVM = "-XX:TieredStopAtLevel=1";

const ONLY_SOURCES = "apiDocs=false,apiTests=false,modelDocs=false,modelTests=false";

const copyProgram = (name: string, cwd: string) =>
  copyFileSync(new URL(name, import.meta.url), join(cwd, name));

/** Each generates a client from `openapi.json` in `cwd`, runs its program with `args`, and gives what that printed. */
export const GENERATORS = {
  async "oapi-codegen"(cwd: string, args: string[]) {
    const run = toolchain("go", { conda: "go", apt: "golang-go", brew: "go" }, cwd);
    const bin = await cached(OAPI_CODEGEN, (GOBIN) => run("go", ["install", OAPI_CODEGEN], { GOBIN }));
    const options = ["-package", "main", "-generate", "types,client", "-o", "client.go"];
    await run(join(bin, "oapi-codegen"), [...options, "openapi.json"]);
    copyProgram("main.go", cwd);
    await run("go", ["mod", "init", "example"]);
    await run("go", ["get", OAPI_RUNTIME]);
    return run("go", ["run", "-mod=mod", ".", ...args], { CGO_ENABLED: "0" });
  },

  async "openapi-generator"(cwd: string, args: string[]) {
    const run = maven(cwd);
    const download =
      (goal: string, ...options: string[]) =>
      (folder: string) =>
        run("mvn", ["--batch-mode", "--quiet", goal, `-DoutputDirectory=${folder}`, ...options]);
    const tool = await cached(
      OPENAPI_GENERATOR,
      download("dependency:copy", `-Dartifact=${OPENAPI_GENERATOR}`, "-Dmdep.stripVersion"),
    );
    const jar = join(tool, "openapi-generator-cli.jar");
    await run("java", [
      QUICK_JVM,
      "-jar",
      jar,
      "generate",
      "-g",
      "java",
      "-i",
      "openapi.json",
      "--global-property",
      ONLY_SOURCES,
    ]);
    const libraries = await cached(
      `${OPENAPI_GENERATOR}-libraries`,
      download("dependency:copy-dependencies", "-DexcludeGroupIds=org.junit.jupiter,org.junit.platform"),
    );
    const classPath = ["classes", join(libraries, "*")].join(delimiter);
    copyProgram("Main.java", cwd);
    await run("javac", [
      `-J${QUICK_JVM}`,
      "-cp",
      classPath,
      "-sourcepath",
      "src/main/java",
      "-d",
      "classes",
      "Main.java",
    ]);
    return run("java", [QUICK_JVM, "-cp", classPath, "Main", ...args]);
  },

  async "openapi-python-client"(cwd: string, args: string[]) {
    const run = toolchain("python3", { conda: "python", apt: "python3-venv", brew: "python" }, cwd);
    const venv = await cached(OPENAPI_PYTHON_CLIENT, async (folder) => {
      await run("python3", ["-m", "venv", folder]);
      await run(join(folder, "bin", "pip"), ["install", "--quiet", OPENAPI_PYTHON_CLIENT]);
    });
    const bin = join(venv, "bin");
    const options = ["--path", "openapi.json", "--output-path", "generated", "--fail-on-warning"];
    await run(join(bin, "openapi-python-client"), ["generate", ...options], { PATH: bin });
    copyProgram("main.py", cwd);
    return run(join(bin, "python"), ["main.py", ...args], { PYTHONPATH: "generated" });
  },
};
