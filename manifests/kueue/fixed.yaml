# What --policy-set fixed changes in the contract. The policies are in examples/kueue-fixed.
version: 2
overrides:
  - contract: kueue
    entry: allow.api-server-calls
    reason: the policies themselves admit the API server
    value: {id: K-NET-6, from: [control-plane], to: [manager], ports: [8082/TCP, 9443/TCP]}
  - contract: kueue
    entry: classes.host-network
    reason: OVN-Kubernetes counts the nodes as members of the namespace with this label
    value: {namespaces: {matchLabels: {policy-group.network.openshift.io/host-network: ""}}}
  - contract: kueue
    entry: unjudged.like-api-server
    reason: neither plugin can admit the control plane alone
    value: {from: [workers, host-network], to: [manager], ports: [8082/TCP, 9443/TCP], reason: no plugin tells the API server's calls from another node's}
  - {contract: kueue, entry: unjudged.bridge, remove: true, reason: there is no bridge}
  - {contract: kueue, entry: unjudged.api-port-elsewhere, remove: true, reason: 6443 is open to the API server alone}
  - {contract: kueue, entry: allow.visibility-out, remove: true, reason: a reply needs no rule}
  - {contract: kueue, entry: allow.webhook-out, remove: true, reason: a reply needs no rule}
  - contract: kueue
    entry: allow.visibility-in
    reason: one manager does not call another
    value: {id: K-NET-5, from: [other-pods], to: [manager], ports: [8082/TCP]}
  - contract: kueue
    entry: allow.dns
    reason: ports are numbers
    value: {id: K-NET-1, from: [kueue], to: [dns, dns-pods], ports: [5353/TCP, 5353/UDP]}

  - contract: kueue
    entry: policies.openshift-kueue-operator/kueue-allow-egress-kube-apiserver
    remove: true
    reason: each plugin has its own form of it
  - contract: kueue
    entry: policies.openshift-kueue-operator/kueue-allow-egress-cluster-dns
    reason: ports are numbers
    value:
      podSelector: {matchLabels: {app.openshift.io/name: kueue}}
      policyTypes: [Egress]
      egress:
        - ports: [{port: 5353, protocol: UDP}, {port: 5353}]
          to:
            - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}
              podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}
  - contract: kueue
    entry: policies.openshift-kueue-operator/kueue-allow-ingress-egress-visibility
    reason: ports are numbers, and a reply needs no rule
    value:
      podSelector: &manager {matchLabels: {app.kubernetes.io/name: kueue}}
      policyTypes: [Ingress]
      ingress:
        - {ports: [{port: 8082}], from: [{namespaceSelector: {}}]}
  - contract: kueue
    entry: policies.openshift-kueue-operator/kueue-allow-ingress-egress-webhook
    reason: ports are numbers, and a reply needs no rule
    value:
      podSelector: *manager
      policyTypes: [Ingress]
      ingress:
        - ports: [{port: 9443}]
          from:
            - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-kube-apiserver}}
              podSelector: {matchLabels: {app: openshift-kube-apiserver}}
