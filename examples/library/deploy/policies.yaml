apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all, namespace: greeter}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: clients, namespace: greeter}
spec:
  podSelector:
    matchLabels: {app: greeter}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: greeter-visitors}}
          podSelector: {matchLabels: {role: client}}
