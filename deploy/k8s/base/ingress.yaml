apiVersion: v1
kind: Service
metadata: {name: studio}
spec:
  selector: {app: studio}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: Service
metadata: {name: mcp-gateway}
spec:
  selector: {app: mcp-gateway}
  sessionAffinity: ClientIP # an MCP session lives in one process
  ports: [{name: http, port: 80, targetPort: http}]
---
# Change the host here and in the Studio's TENDON_STUDIO_HOSTS.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: studio
  # Other controllers need the same in their own words: the API takes bodies of
  # 16 MiB, and a request that waits for a run is silent until then.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 16m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
spec:
  tls: [{hosts: [tendon.example.com], secretName: studio-tls}]
  rules:
    - host: tendon.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: studio, port: {name: http}}}}
