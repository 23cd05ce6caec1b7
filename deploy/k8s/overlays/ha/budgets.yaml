# The workspace has none: a budget for one pod would only keep its node from being drained.
# Nor may a service that is not ready hold up a drain.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: nats}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: nats}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: agent}
spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: agent}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: approval}
spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: approval}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: studio}
spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: studio}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: mcp-gateway}
spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: mcp-gateway}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: device-gateway}
spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: device-gateway}}}
