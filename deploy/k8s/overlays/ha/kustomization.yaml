# Three copies of the log, and two of each service that needs no volume. Only the workspace's calls wait for a lost node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tendon
resources: [../../base, ../../nats, budgets.yaml]
images:
  - {name: tendon, newName: registry.example.com/tendon, newTag: v1}
replicas:
  - {name: nats, count: 3}
  - {name: agent, count: 2}
  - {name: approval, count: 2}
  - {name: studio, count: 2}
  - {name: mcp-gateway, count: 2}
  - {name: device-gateway, count: 2}
configMapGenerator:
  - {name: tendon-env, behavior: merge, literals: [TENDON_NATS_REPLICAS=3]}
  - {name: nats-config, behavior: merge, files: [cluster.conf]}
patches:
  - target: {kind: StatefulSet, name: nats}
    patch: |
      - op: add
        path: /spec/template/spec/affinity
        value:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: nats}}}
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/topologySpreadConstraints
        value:
          - topologyKey: kubernetes.io/hostname
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app.kubernetes.io/part-of: tendon}}
            matchLabelKeys: [app, pod-template-hash] # the pods that a rollout replaces do not count
