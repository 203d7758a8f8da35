# The API server, on OVN-Kubernetes. This was evaluated, and never run.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-egress-kube-apiserver, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.openshift.io/name: kueue}}
  policyTypes: [Egress]
  egress:
    - ports: [{protocol: TCP, port: 6443}]
      # An example: the operator must list each address of the EndpointSlice default/kubernetes, and follow its changes.
      to:
        - ipBlock: {cidr: 192.0.2.10/32}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-ingress-kube-apiserver, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: kueue}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 8082}, {protocol: TCP, port: 9443}]
      # The nodes count as members of this namespace, but only in a peer that has no podSelector.
      from:
        - namespaceSelector: {matchLabels: {policy-group.network.openshift.io/host-network: ""}}
