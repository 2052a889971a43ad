apiVersion: apps/v1
kind: Deployment
metadata:
  name: hookhaul-web
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: web }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: web }
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: web }
      containers:
        - name: hookhaul
          image: hookhaul
          args: [web]
          ports:
            - { name: http, containerPort: 3000 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          # Keeps serving until the Service has stopped sending it requests.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
---
apiVersion: v1
kind: Service
metadata:
  name: hookhaul
spec:
  selector: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: web }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hookhaul-web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: hookhaul, app.kubernetes.io/component: web }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hookhaul-web
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: hookhaul-web }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 700m }
