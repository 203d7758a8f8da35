apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: coredns, namespace: resolver}
spec:
  podSelector:
    matchLabels: {app: coredns}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: dns, protocol: UDP}, {port: dns-tcp, protocol: TCP}]
      from:
        - namespaceSelector: {matchLabels: {dns: allowed}}
    - ports: [{port: metrics}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
          podSelector: {matchLabels: {app: prometheus}}
  egress:
    - ports: [{port: 6443}]
