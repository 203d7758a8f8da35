# What kueue-manager-config must hold, with the frameworks TrainJob and Deployment and the Intermediate TLS profile.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: openshift-kueue-operator
integrations:
  frameworks: [deployment, trainer.kubeflow.org/trainjob]
manageJobsWithoutQueueName: false
managedJobsNamespaceSelector:
  matchLabels: {kueue.openshift.io/managed: "true"}
health: {healthProbeBindAddress: ":8081"}
metrics: {bindAddress: ":8443", enableClusterQueueResources: true}
webhook: {port: 9443}
internalCertManagement: {enable: false}
tls:
  minVersion: VersionTLS12
  cipherSuites:
    - TLS_AES_128_GCM_SHA256
    - TLS_AES_256_GCM_SHA384
    - TLS_CHACHA20_POLY1305_SHA256
    - TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
    - TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
    - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
    - TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
    - TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
    - TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
clientConnection: {qps: 50, burst: 100}
controller:
  groupKindConcurrency:
    {ClusterQueue.kueue.x-k8s.io: 1, LocalQueue.kueue.x-k8s.io: 1, ResourceFlavor.kueue.x-k8s.io: 1, Workload.kueue.x-k8s.io: 5, Job.batch: 5, Pod: 5}
leaderElection:
  {leaderElect: true, leaseDuration: 2m17s, renewDeadline: 1m47s, retryPeriod: 26s, resourceLock: "", resourceName: "", resourceNamespace: ""}
