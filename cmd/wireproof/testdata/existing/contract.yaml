version: 2
name: till
install: {operator: till/web}
parties:
  web:
    deployment: till/web
    restricted: true
    services: [{name: till/web, port: 80, target: 5000/TCP}]
  shopper: {deployment: till/shopper}
  # The Service web selects it, and so do the ReplicaSet spare and the budget.
  twin: {standIn: {namespace: till, labels: {app: web, tier: spare}}}
  prometheus: {deployment: till-monitoring/prometheus}
  stranger: {standIn: {namespace: till-strangers}}
  workers: {nodes: workers}
allow:
  in: {from: [shopper], to: [web], ports: [5000]}
  out: {from: [web], to: [twin, prometheus], ports: [8443, 123/UDP]}
