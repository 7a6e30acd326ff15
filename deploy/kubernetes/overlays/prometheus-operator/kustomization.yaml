apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: patentd
resources:
  - ../../base
components:
  - ../../components/prometheus-operator
