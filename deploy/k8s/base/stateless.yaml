# What every Deployment in services.yaml has in common.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  replicas: 1 # stated, so that an apply undoes a kubectl scale
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  template:
    metadata: {labels: {app.kubernetes.io/part-of: tendon}}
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
      containers:
        - name: service
          image: tendon
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          ports: [{name: health, containerPort: 8081}]
          startupProbe: {httpGet: {path: /livez, port: health}, periodSeconds: 1, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /livez, port: health}, timeoutSeconds: 3}
          volumeMounts:
            - {name: key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: tendon-config}}
        - {name: data, emptyDir: {sizeLimit: 1Gi}}
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
