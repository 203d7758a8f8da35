# yaml-language-server: $schema=../../docs/contract.schema.json
# JobSet from its own chart. build.sh makes the two files in bin/.
version: 3
name: jobset
platforms: [kubernetes, k3s, eks, gke, aks]

install:
  manifests: [../../bin/jobset-module/charts/jobset, policies]
  namespace: jobset-system
  values:
    controller: {resources: {requests: {cpu: 100m}}}
  images:
    jobset: ../../bin/jobset

parties:
  controller:
    deployment: jobset-system/jobset-controller
    restricted: true
    services:
      - {name: jobset-system/jobset-webhook-service, port: 443, target: 9443/TCP}
      - {name: jobset-system/jobset-metrics-service, port: 8443, target: 8443/TCP}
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

lifecycle:
  # JobSet fills in the Secret that it is shipped with.
  renew: {webhook: empty-secret}
  restart: [controller]
  uninstall: true
  # Helm never deletes what is in crds/.
  keeps: [CustomResourceDefinition/jobsets.jobset.x-k8s.io]
