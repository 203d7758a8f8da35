apiVersion: v1
kind: Namespace
metadata: {name: wireproof-bench}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all, namespace: wireproof-bench}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
