# Tendon's services, without NATS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, ../keys, provision.yaml, services.yaml, workspace.yaml, maintenance.yaml, ingress.yaml, network.yaml]
patches:
  - {path: stateless.yaml, target: {kind: Deployment}}
configMapGenerator:
  - {name: tendon-config, files: [tendon.yaml]}
  - name: tendon-env
    literals:
      - TENDON_CONFIG=/etc/tendon/tendon.yaml
      - TENDON_STATE=/var/lib/tendon/state
      - TENDON_NATS_URL=tls://nats:4222
      - TENDON_NATS_CREDS=/run/tendon/user.nk
      - TENDON_NATS_CA=/run/tendon/ca.crt
      - TENDON_NATS_REPLICAS=1
      - TENDON_HEALTH_ADDR=0.0.0.0:8081
      - TENDON_LOG_FORMAT=json
      - HOME=/var/lib/tendon/home
