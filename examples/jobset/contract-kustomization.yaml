# yaml-language-server: $schema=../../docs/contract.schema.json
# JobSet from its own kustomization. build.sh makes the two files in bin/.
version: 3
name: jobset
platforms: [kubernetes, k3s, eks, gke, aks]

install:
  # Its pods have other labels than the chart's, and so other policies.
  manifests: [../../bin/jobset-module/config/default, policies/metrics-reader.yaml, policies-kustomization.yaml]
  namespace: jobset-system
  images:
    jobset: ../../bin/jobset

parties:
  controller:
    deployment: jobset-system/jobset-controller-manager
    restricted: true
    services:
      - {name: jobset-system/jobset-webhook-service, port: 443, target: 9443/TCP}
      - {name: jobset-system/jobset-controller-manager-metrics-service, port: 8443, target: 8443/TCP}
  prometheus:
    standIn: {namespace: monitoring, labels: {app: prometheus}}
  # A near miss: the right namespace, and the wrong label.
  grafana:
    standIn: {namespace: monitoring, labels: {app: grafana}}
  outside: {outside: true}

# api-server and dns are built in: each platform says what they are, and on which ports.
allow:
  webhook: {id: JOBSET-1, from: [api-server], to: [controller], ports: [9443/TCP]}
  metrics:
    id: JOBSET-2
    from: [prometheus]
    to: [controller]
    ports: [8443/TCP]
    answer:
      scheme: https
      # JobSet makes up a certificate for its metrics each time that it starts.
      anyCertificate: true
      path: /metrics
      serviceAccount: jobset-system/metrics-reader
      contains: go_goroutines
      refusedWithoutToken: true
  watches: {id: JOBSET-3, from: [controller], to: [api-server]}
  lookups: {id: JOBSET-4, from: [controller], to: [dns]}

certificates:
  webhook:
    party: controller
    port: 9443/TCP
    secret: jobset-system/jobset-webhook-server-cert
    service: jobset-system/jobset-webhook-service
