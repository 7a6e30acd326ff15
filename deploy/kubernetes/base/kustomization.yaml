apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: patentd
resources:
  - namespace.yaml
  - service.yaml
  - statefulset.yaml
# The generated name carries a hash, so a change of settings restarts the pods.
configMapGenerator:
  - name: patentd
    files: [config.yaml]
