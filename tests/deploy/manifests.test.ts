import { spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { writeServerFile } from "@/cli/launcher/servers/account";
import { readSettings, SETTING_NAMES } from "@/lib/platform/config/settings";
import { version } from "@/package.json";
import { scratchFolder } from "@/tests/launcher/launch";
import { program } from "@/tests/harness/programs";
import { freePorts, serverGroup } from "./servers";

/** Sees no configuration of this machine's, so it can reach no real cluster or engine. */
function runAlone(name, args, { input, env } = {}) {
  const options = { input, env: { PATH: process.env.PATH, HOME: scratchFolder(), ...env }, encoding: "utf8" };
  return spawnSync(program(name), args, options);
}

/** An API server with no nodes, which checks objects as a cluster would and runs none of them. */
async function startApiServer() {
  const { folder, start } = await serverGroup(onTestFinished);
  const [port, ...etcdPorts] = await freePorts(3);
  const [etcd, peers] = etcdPorts.map((each) => `http://127.0.0.1:${each}`);
  await start(
    "etcd",
    [
      program("etcd"),
      `--data-dir=${folder}/etcd`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
    ],
    () => fetch(`${etcd}/health`),
  );

  const [key, tokens, config] = ["key.pem", "tokens.csv", "kubeconfig"].map((name) => join(folder, name));
  writeServerFile(
    key,
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  writeServerFile(tokens, "only-for-tests,test,test,system:masters\n");
  const server = `https://127.0.0.1:${port}`;
  writeFileSync(
    config,
    JSON.stringify({
      clusters: [
        { name: "test", cluster: { server, "certificate-authority": join(folder, "apiserver.crt") } },
      ],
      users: [{ name: "test", user: { token: "only-for-tests" } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      "current-context": "test",
    }),
  );
  const kubectl = (args, input) =>
    runAlone("kubectl", args.split(" "), { input, env: { KUBECONFIG: config } });
  await start(
    "kube-apiserver",
    [
      program("kube-apiserver"),
      `--etcd-servers=${etcd}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${port}`,
      `--cert-dir=${folder}`,
      `--token-auth-file=${tokens}`,
      `--service-account-issuer=${server}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      "--service-cluster-ip-range=10.0.0.0/24",
    ],
    async () => {
      await fetch(`http://127.0.0.1:${port}`);
      expect(kubectl("get --raw /readyz").stdout).toBe("ok");
    },
  );
  return kubectl;
}

test("Kubernetes takes the manifests under its restricted security standard", async () => {
  const kubectl = await startApiServer();
  kubectl("create namespace hooks");
  expect(kubectl("label namespace hooks pod-security.kubernetes.io/warn=restricted").status).toBe(0);
  const manifests = kubectl("kustomize deploy/kubernetes").stdout;
  const apply = (text) =>
    kubectl(
      "apply --namespace hooks --dry-run=server --validate=strict --warnings-as-errors --filename -",
      text,
    );
  expect(apply(manifests)).toMatchObject({ status: 0, stderr: "" });
  expect(apply(manifests.replace("readinessProbe", "readyProbe")).stderr).toContain("unknown field");
  expect(apply(manifests.replace("runAsNonRoot: true", "runAsNonRoot: false")).stderr).toContain(
    "PodSecurity",
  );

  const objects = parseAllDocuments(manifests).map((document) => document.toJS());
  const ofKind = (wanted) => objects.filter(({ kind }) => kind === wanted);
  expect(SETTING_NAMES).toEqual(expect.arrayContaining(Object.keys(ofKind("ConfigMap")[0].data)));
  const ports = ofKind("Deployment").map(({ spec }) => {
    const [container] = spec.template.spec.containers;
    expect(container.image).toBe(`hookhaul:${version}`);
    return container.ports[0].containerPort;
  });
  expect(readFileSync("Dockerfile", "utf8")).toContain(`PORT=${ports[0]} HOOKHAUL_WORKER_PORT=${ports[1]}`);
});

test("Compose asks for its secrets, and then gives both processes valid settings", () => {
  const folder = scratchFolder();
  cpSync("deploy/compose.yaml", join(folder, "compose.yaml"));
  const config = () => runAlone("docker-compose", ["--project-directory", folder, "config", "--format=json"]);
  expect(config()).toMatchObject({ status: 1, stderr: expect.stringContaining("openssl rand") });

  const secret = "s".repeat(32);
  const settings = `POSTGRES_PASSWORD=a\nREDIS_PASSWORD=b\nHOOKHAUL_SECRET=${secret}\nPORT=8080\nHOOKHAUL_RETENTION_DAYS=30\n`;
  writeFileSync(join(folder, ".env"), settings);
  const { stdout, stderr } = config();
  expect(stderr).toBe("");
  const { services } = JSON.parse(stdout);
  for (const { environment } of [services.web, services.worker]) {
    expect(readSettings(environment)).toMatchObject({
      secret,
      host: "0.0.0.0",
      port: 3000,
      retentionDays: 30,
      publicUrl: "http://127.0.0.1:8080",
    });
  }
  expect(Object.values(services).flatMap(({ ports }) => ports ?? [])).toMatchObject([
    { host_ip: "127.0.0.1", published: "8080", target: 3000 },
  ]);
});
