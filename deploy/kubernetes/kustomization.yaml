apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belay
resources:
  - namespace.yaml
  - network-policy.yaml
  - service.yaml
  - stateful-set.yaml
images:
  - name: belay
    newName: registry.example.com/belay
    newTag: 0.1.0
configMapGenerator:
  - name: belay
    literals:
      - BELAY_PROVIDER=anthropic
      - BELAY_MODEL=claude-sonnet-5-6
