version: 1
name: shop
install:
  operator: shop/web
  image: ./web
  operandImage: example.test/worker:1
  manifests: [deploy]
  certManager: true
  resources: [{apiVersion: example.test/v1, kind: Shop, metadata: {name: main}}]
  ready: [{apiVersion: example.test/v1, kind: Shop, name: main, type: Ready, status: "True"}]
parties:
  web:
    deployment: shop/web
    restricted: true
    serves: [8443/TCP]
    services: [{name: shop/web, port: 443, target: 8443/TCP}]
  logs: {daemonSet: logging/collector}
  client:
    standIn: {namespace: clients, namespaceLabels: {team: a}, labels: {app: c}, realLabels: {app: d}, ports: {dns: 53/UDP}, replicas: 2}
  workers: {nodes: workers}
  outside: {outside: true}
groups:
  peers: [client, logs]
allow:
  in: {id: SHOP-1, from: [peers], to: [web], ports: [8443]}
unjudged:
  nodes: {from: [workers], to: [web], ports: [8443], reason: the load balancer comes from there}
sweep: [22]
policies:
  shop/deny: {podSelector: {}, policyTypes: [Ingress]}
certificates:
  web: {party: web, port: 8443, secret: shop/web-tls, service: shop/web}
conditions:
  - {apiVersion: example.test/v1, kind: Shop, name: main, type: Ready, status: "True", reason: Open}
names: {queue: orders}
