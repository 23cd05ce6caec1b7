# Where backups and restores are run: nothing else has both the admin's key and
# the workspace's volume. There is no such pod until you scale this to 1.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: maintenance}
spec:
  replicas: 0
  serviceName: maintenance
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: maintenance}}
  template:
    metadata: {labels: {app: maintenance, app.kubernetes.io/part-of: tendon}}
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
      # Only one node can have the volume. During a restore the workspace has no pod.
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: workspace}}}
      containers:
        - name: maintenance
          image: tendon
          command: [tini, --, sleep, infinity]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 20m, memory: 64Mi}, limits: {cpu: "2", memory: 1Gi}}
          envFrom:
            - configMapRef: {name: tendon-env}
            - configMapRef: {name: approval-keys}
          volumeMounts:
            - {name: key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: key, secret: {secretName: admin-key}}
        - {name: config, configMap: {name: tendon-config}}
        - {name: data, persistentVolumeClaim: {claimName: data-workspace-0}}
        - {name: tmp, emptyDir: {}} # holds the backup
