import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { cached, foldersWith, maven } from "./toolchains";

const OLDEST_JAVA = 17;

/** A program of a JDK, which is installed first if it is missing. */
export function jdkProgram(name: "java" | "javac"): string {
  const java = findOrInstall(
    {
      title: `A JDK, version ${OLDEST_JAVA} or later,`,
      executables: ["java"],
      accepts: (path, { major }) => major >= OLDEST_JAVA && existsSync(join(dirname(path), "javac")),
      packages: { conda: "openjdk", apt: "default-jdk-headless", brew: "openjdk" },
    },
    foldersWith("openjdk"),
  );
  return join(dirname(java), name);
}

/** The start of a command line. These runs are short and share two cores, so the JVM is kept small. */
export const javaCommand = (classPath: string, heapMb: number) => [
  jdkProgram("java"),
  `-Xmx${heapMb}m`,
  "-XX:+UseSerialGC",
  "-XX:TieredStopAtLevel=1",
  "-XX:-UsePerfData",
  "-cp",
  classPath,
];

/** Downloads an artifact (`group:name:version`) with its dependencies once, and returns their class path. */
export async function classPathOf(artifact: string): Promise<string> {
  const [group, name, version] = artifact.split(":");
  const folder = await cached(artifact, (folder) => {
    writeFileSync(
      join(folder, "pom.xml"),
      `<project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test</groupId><artifactId>test</artifactId><version>1</version>
        <dependencies>
          <dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>
        </dependencies>
      </project>`,
    );
    const options = ["--batch-mode", "--quiet", `-DoutputDirectory=${folder}`];
    return maven(folder)("mvn", [...options, "dependency:copy-dependencies"]);
  });
  return join(folder, "*");
}
