apiVersion: v1
kind: Namespace
metadata:
  name: belay
  labels:
    # The baseline standard forbids the unconfined profiles that the sandbox needs. The pod itself is not privileged.
    pod-security.kubernetes.io/enforce: privileged
