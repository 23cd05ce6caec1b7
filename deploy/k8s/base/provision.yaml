# Creates the streams and buckets, which no service may. It deletes itself once it
# has finished, so that each apply runs it again. Until then it cannot be changed.
apiVersion: batch/v1
kind: Job
metadata: {name: provision}
spec:
  ttlSecondsAfterFinished: 0
  backoffLimit: 20
  template:
    metadata: {labels: {app: provision, app.kubernetes.io/part-of: tendon}}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: provision
          image: tendon
          args: [cluster, provision, --log-gib=12] # below max_file_store in nats.conf, which the buckets share
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 20m, memory: 64Mi}, limits: {cpu: "1", memory: 256Mi}}
          envFrom: [{configMapRef: {name: tendon-env}}]
          volumeMounts:
            - {name: key, mountPath: /run/tendon, readOnly: true}
            - {name: config, mountPath: /etc/tendon, readOnly: true}
            - {name: data, mountPath: /var/lib/tendon}
      volumes:
        - {name: key, secret: {secretName: admin-key}}
        - {name: config, configMap: {name: tendon-config}}
        - {name: data, emptyDir: {}}
