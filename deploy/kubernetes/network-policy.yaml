# A set-up command has the pod's network. This keeps it from the cluster and from the provider's metadata service.
# Add a rule for a model or git server that has a private address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belay
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: belay
  policyTypes: [Egress]
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
