# What the OpenShift Kueue operator is held to. All traffic to or from a restricted party is denied unless it is under "allow".
version: 2
name: kueue

install:
  operator: openshift-kueue-operator/openshift-kueue-operator
  certManager: true
  resources:
    - apiVersion: kueue.openshift.io/v1
      kind: Kueue
      metadata: {name: cluster}
      spec:
        managementState: Managed
        config:
          integrations:
            frameworks: [TrainJob, Deployment]
  ready:
    - {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, type: Available, status: "True"}

parties:
  manager:
    deployment: openshift-kueue-operator/kueue-controller-manager
    restricted: true
    serves: [8081/TCP, 8082/TCP, 8443/TCP, 9443/TCP]
    services:
      - {name: openshift-kueue-operator/kueue-controller-manager-metrics-service, port: 8443, target: 8443/TCP}
      - {name: openshift-kueue-operator/kueue-visibility-server, port: 443, target: 8082/TCP}
      - {name: openshift-kueue-operator/kueue-webhook-service, port: 443, target: 9443/TCP}
  operator:
    deployment: openshift-kueue-operator/openshift-kueue-operator
    restricted: true

  control-plane:
    nodes: control-plane
    serves: [6443/TCP]
    services:
      - {name: default/kubernetes, port: 443, target: 6443/TCP}
  workers: {nodes: workers}
  outside: {outside: true}

  dns:
    daemonSet: openshift-dns/dns-default
    optional: true
    serves: [5353/TCP, 5353/UDP]
    services:
      - {name: openshift-dns/dns-default, port: 53, target: 5353/TCP}
      - {name: openshift-dns/dns-default, port: 53, target: 5353/UDP}
  kube-dns:
    deployment: kube-system/coredns
    optional: true
    serves: [53/TCP, 53/UDP]
    services:
      - {name: kube-system/kube-dns, port: 53, target: 53/TCP}
      - {name: kube-system/kube-dns, port: 53, target: 53/UDP}

  # A near miss declares the same named ports as the true peer, or it would be denied for the wrong reason.
  dns-wrong-label:
    standIn:
      namespace: openshift-dns
      ports: &dns-ports {dns: 5353/UDP, dns-tcp: 5353/TCP}
  dns-wrong-namespace:
    standIn:
      namespace: wireproof-strangers
      labels: {dns.operator.openshift.io/daemonset-dns: default}
      ports: *dns-ports

  api-server:
    standIn:
      namespace: openshift-kube-apiserver
      labels: &api-server-labels {app: openshift-kube-apiserver}
      realLabels: *api-server-labels
      ports: &manager-ports {visibility: 8082/TCP, webhook-server: 9443/TCP, metrics: 8443/TCP}
  api-server-wrong-label:
    standIn: {namespace: openshift-kube-apiserver, labels: {app: guard}, ports: *manager-ports}
  api-server-wrong-namespace:
    standIn: {namespace: wireproof-strangers, labels: *api-server-labels, ports: *manager-ports}
  api-server-other-names:
    standIn:
      namespace: openshift-kube-apiserver
      labels: {app: openshift-kube-apiserver, wireproof.dev/ports: renamed}
      ports: {not-visibility: 8082/TCP, not-webhook: 9443/TCP}

  prometheus:
    standIn: {namespace: openshift-monitoring, realLabels: &prometheus {app.kubernetes.io/name: prometheus}}
  user-prometheus:
    standIn: {namespace: openshift-user-workload-monitoring, realLabels: *prometheus}
  monitoring-by-label:
    standIn: {namespace: wireproof-monitored, namespaceLabels: {openshift.io/cluster-monitoring: "true"}}
  monitoring-label-false:
    standIn: {namespace: wireproof-unmonitored, namespaceLabels: {openshift.io/cluster-monitoring: "false"}, ports: {metrics: 8443/TCP}}
  monitoring-label-on-pod:
    standIn: {namespace: wireproof-strangers, labels: {openshift.io/cluster-monitoring: "true"}, ports: {metrics: 8443/TCP}}

  # In the operator's namespace, which is labelled for monitoring, with neither of the labels that the policies select.
  neighbour:
    standIn: {namespace: openshift-kueue-operator}

classes:
  any-pod: {pods: {}}
  dns-pods: {namespace: openshift-dns, pods: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}}

groups:
  kueue: [manager, operator]
  nodes: [control-plane, workers]
  monitoring: [prometheus, user-prometheus, monitoring-by-label, neighbour]
  api-servers: [api-server, api-server-other-names]
  # For overrides: the stand-ins that declare a port named visibility.
  visibility-servers: [api-server, api-server-wrong-label, api-server-wrong-namespace]
  other-resolvers: [kube-dns, dns-wrong-label, dns-wrong-namespace]
  other-pods:
    - any-pod
    - dns
    - kube-dns
    - dns-wrong-label
    - dns-wrong-namespace
    - api-server
    - api-server-wrong-label
    - api-server-wrong-namespace
    - api-server-other-names
    - prometheus
    - user-prometheus
    - monitoring-by-label
    - monitoring-label-false
    - monitoring-label-on-pod
    - neighbour

allow:
  dns: {id: K-NET-1, from: [kueue], to: [dns, dns-pods], ports: [5353/TCP, 5353/UDP, dns-tcp/TCP, dns/UDP]}
  api-server: {id: K-NET-2, from: [kueue], to: [control-plane], ports: [6443/TCP]}
  metrics-in: {id: K-NET-3, from: [monitoring, kueue], to: [kueue], ports: [8443/TCP]}
  metrics-out: {id: K-NET-4, from: [kueue], to: [monitoring], ports: [8443/TCP]}
  visibility-in: {id: K-NET-5, from: [other-pods, manager], to: [manager], ports: [8082/TCP]}
  visibility-out: {id: K-NET-5, from: [manager], to: [any-pod], ports: [visibility/TCP]}
  webhook-in: {id: K-NET-6, from: [api-servers], to: [manager], ports: [9443/TCP]}
  webhook-out: {id: K-NET-6, from: [manager], to: [api-servers], ports: [webhook-server/TCP]}

unjudged:
  bridge:
    from: [nodes]
    to: [manager]
    ports: [8082/TCP, 9443/TCP]
    reason: the API server bridge admits the nodes
  api-port-elsewhere:
    from: [kueue]
    to: [other-pods, workers, outside]
    ports: [6443/TCP]
    reason: left to K-ADV-3

# Beside these, K-NET-7 sweeps every port named above, declared by a pod or listened on, with its neighbours.
sweep: [22, 53, 80, 443, 2379, 8080, 9090, 10250]

policies:
  openshift-kueue-operator/kueue-deny-all:
    podSelector: &both {matchLabels: {app.openshift.io/name: kueue}}
    policyTypes: [Ingress, Egress]
  openshift-kueue-operator/kueue-allow-egress-cluster-dns:
    podSelector: *both
    policyTypes: [Egress]
    egress:
      - ports: [{port: dns, protocol: UDP}, {port: dns-tcp}]
        to:
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}
            podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}
  openshift-kueue-operator/kueue-allow-egress-kube-apiserver:
    podSelector: *both
    policyTypes: [Egress]
    egress:
      - ports: [{port: 6443}]
  openshift-kueue-operator/kueue-allow-ingress-egress-metrics:
    podSelector: *both
    policyTypes: [Ingress, Egress]
    ingress:
      - ports: [{port: 8443}]
        from: &monitoring
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-monitoring}}
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-user-workload-monitoring}}
          - namespaceSelector: {matchLabels: {openshift.io/cluster-monitoring: "true"}}
    egress:
      - {ports: [{port: 8443}], to: *monitoring}
  openshift-kueue-operator/kueue-allow-ingress-egress-visibility:
    podSelector: &manager {matchLabels: {app.kubernetes.io/name: kueue}}
    policyTypes: [Ingress, Egress]
    ingress:
      - {ports: [{port: visibility}], from: [{namespaceSelector: {}}]}
    egress:
      - {ports: [{port: visibility}], to: [{namespaceSelector: {}}]}
  openshift-kueue-operator/kueue-allow-ingress-egress-webhook:
    podSelector: *manager
    policyTypes: [Ingress, Egress]
    ingress:
      - ports: [{port: webhook-server}]
        from: &api-server
          - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-kube-apiserver}}
            podSelector: {matchLabels: *api-server-labels}
    egress:
      - {ports: [{port: webhook-server}], to: *api-server}

# Each is named as its cert-manager Certificate is, and must hold both names of its Service.
certificates:
  webhook-cert:
    party: manager
    port: 9443/TCP
    secret: openshift-kueue-operator/kueue-webhook-server-cert
    service: openshift-kueue-operator/kueue-webhook-service
    names: [kueue-webhook-service.openshift-kueue-operator.svc.cluster.local]
  kueue-visibility-server-cert:
    party: manager
    port: 8082/TCP
    secret: openshift-kueue-operator/kueue-visibility-server-cert
    service: openshift-kueue-operator/kueue-visibility-server
    names: [kueue-visibility-server.openshift-kueue-operator.svc.cluster.local]
  metrics-certs:
    party: manager
    port: 8443/TCP
    secret: openshift-kueue-operator/metrics-server-cert
    service: openshift-kueue-operator/kueue-controller-manager-metrics-service
    names: [kueue-controller-manager-metrics-service.openshift-kueue-operator.svc.cluster.local]

conditions:
  - {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, type: Available, status: "True", reason: AllReplicasReady}
  - {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, type: Progressing, status: "False", reason: AsExpected}
  - {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, type: Degraded, status: "False", reason: AsExpected}
  - {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster, type: CertManagerAvailable, status: "True", reason: CertManagerInstalled}
