# yaml-language-server: $schema=../../docs/contract.schema.json
version: 1
name: coredns

install:
  operator: resolver/coredns
  image: ../../bin/coredns
  manifests: [deploy]

parties:
  coredns:
    deployment: resolver/coredns
    restricted: true
    services:
      - {name: resolver/coredns, port: 53, target: 5353/UDP}
      - {name: resolver/coredns, port: 53, target: 5353/TCP}
  client:
    standIn: {namespace: shop, namespaceLabels: {dns: allowed}}
  prometheus:
    standIn: {namespace: monitoring, labels: {app: prometheus}}
  # Each near miss has half of the identity that a rule asks for.
  grafana:
    standIn: {namespace: monitoring, labels: {app: grafana}}
  impostor:
    standIn: {namespace: elsewhere, labels: {app: prometheus, dns: allowed}}
  api-server: {nodes: control-plane, serves: [6443/TCP]}
  outside: {outside: true}

allow:
  queries: {id: DNS-1, from: [client], to: [coredns], ports: [5353/UDP, 5353/TCP]}
  metrics: {id: DNS-2, from: [prometheus], to: [coredns], ports: [9153/TCP]}
  watches: {id: DNS-3, from: [coredns], to: [api-server], ports: [6443/TCP]}

unjudged:
  api-port-elsewhere:
    from: [coredns]
    to: [everyone]
    ports: [6443/TCP]
    reason: no selector matches the API server, so its rule names only a port

conditions:
  - {apiVersion: apps/v1, kind: Deployment, name: resolver/coredns, type: Available, status: "True"}
