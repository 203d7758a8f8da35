# yaml-language-server: $schema=../../docs/contract.schema.json
# metrics-server from its own chart. build.sh makes the two files in bin/.
version: 3
name: metrics-server
platforms: [kubernetes, k3s, eks, gke, aks]

install:
  manifests: [../../bin/metrics-server-module/charts/metrics-server, policies]
  namespace: metrics-server-system
  valuesFiles: [values.yaml]
  images:
    metrics-server: ../../bin/metrics-server

parties:
  server:
    deployment: metrics-server-system/metrics-server
    restricted: true
    services:
      - {name: metrics-server-system/metrics-server, port: 443, target: 10250/TCP}
  control-plane: {nodes: control-plane}
  workers: {nodes: workers}
  # Another pod, which must get through only on the ports whose rules can name no peer.
  prometheus:
    standIn: {namespace: monitoring, labels: {app: prometheus}}
  outside: {outside: true}

# api-server is built in. metrics-server calls it and the kubelets by address, and so needs no DNS.
allow:
  metrics-api: {id: METRICS-1, from: [api-server], to: [server], ports: [10250/TCP]}
  kubelets: {id: METRICS-2, from: [server], to: [control-plane, workers], ports: [10250/TCP]}
  watches: {id: METRICS-3, from: [server], to: [api-server]}
