# The three services that share a workspace's files and state. A workspace has one
# writer, so this is one pod, and calls wait in the log while it is replaced.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: workspace}
spec:
  replicas: 1
  serviceName: workspace # it needs no Service, but before 1.33 the field is required
  podManagementPolicy: Parallel # or a pod that never got ready would not be replaced by a mended one
  selector: {matchLabels: {app: workspace}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
  template:
    metadata: {labels: {app: workspace, app.kubernetes.io/part-of: tendon}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 40 # an effect in progress gets 20
      volumes:
        - {name: config, configMap: {name: tendon-config}}
        - {name: workspace-key, secret: {secretName: workspace-key}}
        - {name: lsp-key, secret: {secretName: lsp-key}}
        - {name: search-key, secret: {secretName: search-key}}
        - {name: tmp, emptyDir: {sizeLimit: 4Gi}}
      containers:
        - name: workspace
          image: tendon
          args: [serve, workspace]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 200m, memory: 256Mi}, limits: {cpu: "2", memory: 4Gi}}
          envFrom:
            - configMapRef: {name: tendon-env}
            - configMapRef: {name: approval-keys}
            - secretRef: {name: workspace-env, optional: true}
          env: [{name: TENDON_HEALTH_ADDR, value: "0.0.0.0:8081"}]
          startupProbe: {httpGet: {path: /livez, port: 8081}, periodSeconds: 1, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /readyz, port: 8081}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /livez, port: 8081}, timeoutSeconds: 3}
          volumeMounts:
            - {name: workspace-key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
            - {name: tmp, mountPath: /tmp}
        - name: lsp
          image: tendon
          args: [serve, lsp]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {cpu: "2", memory: 4Gi}}
          envFrom:
            - configMapRef: {name: tendon-env}
            - configMapRef: {name: approval-keys}
            - secretRef: {name: lsp-env, optional: true}
          env: [{name: TENDON_HEALTH_ADDR, value: "0.0.0.0:8082"}]
          startupProbe: {httpGet: {path: /livez, port: 8082}, periodSeconds: 1, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /readyz, port: 8082}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /livez, port: 8082}, timeoutSeconds: 3}
          volumeMounts:
            - {name: lsp-key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
            - {name: tmp, mountPath: /tmp}
        - name: search
          image: tendon
          args: [serve, search]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {cpu: "2", memory: 2Gi}}
          envFrom:
            - configMapRef: {name: tendon-env}
            - configMapRef: {name: approval-keys}
            - secretRef: {name: search-env, optional: true}
          env: [{name: TENDON_HEALTH_ADDR, value: "0.0.0.0:8083"}]
          startupProbe: {httpGet: {path: /livez, port: 8083}, periodSeconds: 1, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /readyz, port: 8083}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /livez, port: 8083}, timeoutSeconds: 3}
          volumeMounts:
            - {name: search-key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
            - {name: tmp, mountPath: /tmp}
