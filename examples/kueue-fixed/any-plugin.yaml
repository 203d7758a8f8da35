# Apply your plugin's file first: alone, these cut the operator off from the API server. docs/kueue-policies.md gives the reasons.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-egress-cluster-dns, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.openshift.io/name: kueue}}
  policyTypes: [Egress]
  egress:
    - ports: [{protocol: TCP, port: 5353}, {protocol: UDP, port: 5353}]
      to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}
          podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-ingress-egress-metrics, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.openshift.io/name: kueue}}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{protocol: TCP, port: 8443}]
      from:
        - namespaceSelector: {matchLabels: {openshift.io/cluster-monitoring: "true"}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-monitoring}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-user-workload-monitoring}}
  egress:
    - ports: [{protocol: TCP, port: 8443}]
      to:
        - namespaceSelector: {matchLabels: {openshift.io/cluster-monitoring: "true"}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-monitoring}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-user-workload-monitoring}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-ingress-egress-visibility, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: kueue}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 8082}]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-allow-ingress-egress-webhook, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: kueue}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 9443}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-kube-apiserver}}
          podSelector: {matchLabels: {app: openshift-kube-apiserver}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kueue-deny-all, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.openshift.io/name: kueue}}
  policyTypes: [Ingress, Egress]
