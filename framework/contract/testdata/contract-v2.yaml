version: 2
name: shop
parties:
  web: {deployment: shop/web, restricted: true}
  logs: {daemonSet: logging/collector, optional: true}
classes:
  any-pod: {pods: {}}
  tellers: {namespace: bank, pods: {matchExpressions: [{key: role, operator: In, values: [teller]}]}}
  teams: {namespaces: {matchLabels: {team: a}}}
  office: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}
groups:
  peers: [logs, teams]
allow:
  in: {from: [peers, office], to: [web], ports: [8000-8099/TCP, 9000/SCTP]}
  out: {from: [web], to: [tellers], ports: [ledger/TCP]}
unjudged:
  dns: {from: [web], to: [any-pod], ports: [53/UDP], reason: the resolver moves}
