# One of everything. Work waits while a pod is replaced, and nothing is lost.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tendon
resources: [../../base, ../../nats]
images:
  - {name: tendon, newName: registry.example.com/tendon, newTag: v1}
