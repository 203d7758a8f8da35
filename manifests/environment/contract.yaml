# Known policies on known pods, to show that the cluster enforces policy at all.
version: 1
name: environment
parties:
  free:
    standIn: {namespace: wireproof-environment, replicas: 2}
  sealed:
    standIn: {namespace: wireproof-environment, labels: {wireproof.dev/sealed: "true"}, replicas: 2}
    restricted: true
allow:
  one-port-in: {from: [free], to: [sealed], ports: [7001/TCP, 7001/UDP]}
  one-port-out: {from: [sealed], to: [free], ports: [7002/TCP, 7002/UDP]}
sweep: [7000/TCP, 7000/UDP]
