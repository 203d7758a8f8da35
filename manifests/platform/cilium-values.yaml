# Policy enforcement and Hubble's socket, and nothing else.
ipam: {mode: kubernetes}
operator: {replicas: 1, prometheus: {enabled: false}}
# toFQDNs needs the DNS proxy, which is part of the agent. No Envoy runs.
l7Proxy: true
envoy: {enabled: false}
disableEnvoyVersionCheck: true
sysctlfix: {enabled: false}
healthChecking: false
endpointHealthChecking: {enabled: false}
hubble:
  tls: {enabled: false}
  listenAddress: ""
  eventBufferCapacity: "16383"
  eventQueueSize: "16384"
# Only drops are evidence. Other events would crowd them out of the buffers.
bpf:
  events:
    trace: {enabled: false}
    policyVerdict: {enabled: false}
  # The default sizes follow the host's memory, which all three nodes share.
  mapDynamicSizeRatio: 0.001
# The default allows one new pod every two seconds on each node.
apiRateLimit: '{"endpoint-create": "rate-limit:50/s,rate-burst:50,auto-adjust:false"}'
k8sClientRateLimit: {qps: 100, burst: 200}
startupProbe: {periodSeconds: 1, failureThreshold: 600}
readinessProbe: {periodSeconds: 5}
