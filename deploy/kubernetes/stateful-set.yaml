apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belay
spec:
  serviceName: belay
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: belay
  template:
    metadata:
      labels:
        app.kubernetes.io/name: belay
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Needed for an unmasked /proc.
      hostUsers: false
      # On SIGTERM, Belay interrupts its turns and exits within seconds. They go on in the next pod.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: belay
          image: belay
          args: [--tls-cert, /run/secrets/tls/tls.crt, --tls-key, /run/secrets/tls/tls.key]
          ports:
            - name: https
              containerPort: 7420
          envFrom:
            - configMapRef:
                name: belay
          env:
            - name: BELAY_API_KEY
              valueFrom:
                secretKeyRef: { name: belay, key: model-key }
            - name: BELAY_GIT_TOKEN_FILE
              value: /run/secrets/belay/git-token
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            # The sandbox makes user namespaces and mounts in them, which the default profiles forbid.
            procMount: Unmasked
            seccompProfile:
              type: Unconfined
            appArmorProfile:
              type: Unconfined
          startupProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 8Gi }
          volumeMounts:
            - { name: data, mountPath: /var/lib/belay }
            - { name: temporary, mountPath: /tmp }
            - { name: secrets, mountPath: /run/secrets/belay, readOnly: true }
            - { name: tls, mountPath: /run/secrets/tls, readOnly: true }
      volumes:
        - name: temporary
          emptyDir: {}
        - name: secrets
          secret:
            secretName: belay
            defaultMode: 0440
            items:
              - { key: token, path: token }
              - { key: git-token, path: git-token }
        - name: tls
          secret:
            secretName: belay-tls
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 50Gi
