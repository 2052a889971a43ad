# Needs a Secret named hookhaul with DATABASE_URL, REDIS_URL and HOOKHAUL_SECRET: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - web.yaml
  - worker.yaml

images:
  - name: hookhaul
    newName: hookhaul
    newTag: 0.1.0

# Its name changes with its content, so a change here restarts the pods one by one.
configMapGenerator:
  - name: hookhaul
    literals:
      - HOOKHAUL_PUBLIC_URL=https://webhooks.example.com

patches:
  - path: pod.yaml
    target: { kind: Deployment }
