# Written by `wireproof policies` from the contract jobset, for kubernetes, k3s, eks, gke and aks.
# Only computed: no packet has tried them. `policies --prove` does.
---
# Each direction has its own policy: kube-router would let a rule of one for both open the way between the party's own
# pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: jobset-controller-ingress, namespace: jobset-system}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: controller, app.kubernetes.io/instance: jobset, app.kubernetes.io/name: jobset}}
  policyTypes: [Ingress]
  ingress:
    # For allow.metrics.
    - ports: [{port: 8443, protocol: TCP}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
          podSelector: {matchLabels: {app: prometheus}}
    # For allow.webhook.
    # Needed as wide as this only on kubernetes, k3s and eks.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 9443, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: jobset-controller-egress, namespace: jobset-system}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: controller, app.kubernetes.io/instance: jobset, app.kubernetes.io/name: jobset}}
  policyTypes: [Egress]
  egress:
    # For allow.lookups.
    # Needed as wide as this only on gke.
    # No selector matches the DNS cache on the pod's node, so this rule names no peer.
    - ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]
    # For allow.watches.
    # Needed only on eks, gke and aks.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 443, protocol: TCP}]
    # For allow.watches.
    # Needed only on kubernetes and k3s.
    # No selector matches the API server, and its address differs between clusters, so this rule names no peer.
    - ports: [{port: 6443, protocol: TCP}]
