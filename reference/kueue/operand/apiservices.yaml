apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.visibility.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  annotations:
    cert-manager.io/inject-ca-from: openshift-kueue-operator/kueue-visibility-server-cert
spec:
  group: visibility.kueue.x-k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: openshift-kueue-operator, name: kueue-visibility-server, port: 443}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta2.visibility.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  annotations:
    cert-manager.io/inject-ca-from: openshift-kueue-operator/kueue-visibility-server-cert
spec:
  group: visibility.kueue.x-k8s.io
  version: v1beta2
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: openshift-kueue-operator, name: kueue-visibility-server, port: 443}
