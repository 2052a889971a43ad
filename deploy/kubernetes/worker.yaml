apiVersion: apps/v1
kind: Deployment
metadata:
  name: hookhaul-worker
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: worker }
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: worker }
      containers:
        - name: hookhaul
          image: hookhaul
          args: [worker]
          ports:
            - { name: http, containerPort: 3001 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hookhaul-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: worker }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hookhaul-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: hookhaul-worker }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 700m }
    - type: External
      external:
        metric: { name: hookhaul_oldest_due_seconds }
        target: { type: Value, value: "10" }
  behavior:
    # The age keeps rising while new workers start, so workers are added two at a time.
    scaleUp:
      stabilizationWindowSeconds: 30
      policies:
        - { type: Pods, value: 2, periodSeconds: 60 }
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
