# The account with which the contract reads the metrics.
apiVersion: v1
kind: ServiceAccount
metadata: {name: metrics-reader}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: jobset-example-metrics-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobset-metrics-reader}
subjects:
  - {kind: ServiceAccount, name: metrics-reader, namespace: jobset-system}
