apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: sealed, namespace: wireproof-environment}
spec:
  podSelector:
    matchLabels: {wireproof.dev/sealed: "true"}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 7001, protocol: TCP}, {port: 7001, protocol: UDP}]
  egress:
    - ports: [{port: 7002, protocol: TCP}, {port: 7002, protocol: UDP}]
