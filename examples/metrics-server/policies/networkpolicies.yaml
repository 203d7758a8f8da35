# Written by `wireproof policies` from the contract metrics-server, for kubernetes, k3s, eks, gke and aks.
# Only computed: no packet has tried them. `policies --prove` does.
---
# Each direction has its own policy: kube-router would let a rule of one for both open the way between the party's own
# pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics-server-server-ingress, namespace: metrics-server-system}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/instance: metrics-server, app.kubernetes.io/name: metrics-server}}
  policyTypes: [Ingress]
  ingress:
    # For allow.metrics-api.
    # Needed as wide as this only on kubernetes, k3s and eks.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 10250, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics-server-server-egress, namespace: metrics-server-system}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/instance: metrics-server, app.kubernetes.io/name: metrics-server}}
  policyTypes: [Egress]
  egress:
    # For allow.kubelets.
    # The API server and the nodes use the host's network, which no pod selector matches, so this rule names no peer.
    # --plugin narrows it.
    - ports: [{port: 10250, protocol: TCP}]
    # For allow.watches.
    # Needed only on eks, gke and aks.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 443, protocol: TCP}]
    # For allow.watches.
    # Needed only on kubernetes and k3s.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 6443, protocol: TCP}]
