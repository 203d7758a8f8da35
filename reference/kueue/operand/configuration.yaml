# The base of kueue-manager-config. The operator adds integrations.frameworks and tls.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: openshift-kueue-operator
health:
  healthProbeBindAddress: ":8081"
metrics:
  bindAddress: ":8443"
  enableClusterQueueResources: true
webhook:
  port: 9443
internalCertManagement:
  enable: false
manageJobsWithoutQueueName: false
managedJobsNamespaceSelector:
  matchLabels:
    kueue.openshift.io/managed: "true"
clientConnection:
  qps: 50
  burst: 100
controller:
  groupKindConcurrency:
    Job.batch: 5
    Pod: 5
    Workload.kueue.x-k8s.io: 5
    ClusterQueue.kueue.x-k8s.io: 1
    LocalQueue.kueue.x-k8s.io: 1
    ResourceFlavor.kueue.x-k8s.io: 1
leaderElection:
  leaderElect: true
  leaseDuration: 2m17s
  renewDeadline: 1m47s
  retryPeriod: 26s
  resourceLock: ""
  resourceName: ""
  resourceNamespace: ""
