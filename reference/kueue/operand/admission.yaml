# The webhooks that are registered whatever the frameworks.
always: [clusterqueue, cohort, resourceflavor, workload]
# Laid over Kueue's two webhook configurations.
configuration:
  metadata:
    annotations:
      cert-manager.io/inject-ca-from: openshift-kueue-operator/webhook-cert
# Laid over each webhook. The API server ignores the namespace selector for cluster-scoped kinds.
webhook:
  failurePolicy: Fail
  clientConfig:
    service: {namespace: openshift-kueue-operator, name: kueue-webhook-service, port: 443}
  namespaceSelector:
    matchExpressions:
      - {key: kueue.openshift.io/managed, operator: In, values: ["true"]}
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, openshift-kueue-operator]}
