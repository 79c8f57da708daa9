apiVersion: v1
kind: Service
metadata:
  name: belay
spec:
  # Each pod is a host of its own, with its own sessions, so nothing may balance between them.
  selector:
    statefulset.kubernetes.io/pod-name: belay-0
  ports:
    - name: https
      port: 443
      targetPort: https
