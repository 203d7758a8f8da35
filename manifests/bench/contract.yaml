# Nine pods under deny-all, for the benchmark.
version: 1
name: bench
parties:
  a: {standIn: {namespace: wireproof-bench, replicas: 3}, restricted: true}
  b: {standIn: {namespace: wireproof-bench, replicas: 3}, restricted: true}
  c: {standIn: {namespace: wireproof-bench, replicas: 3}, restricted: true}
