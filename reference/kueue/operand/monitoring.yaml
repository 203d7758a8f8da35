apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: kueue-metrics
  namespace: openshift-kueue-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kueue
      app.kubernetes.io/component: metrics-service
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: 30s
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        serverName: kueue-controller-manager-metrics-service.openshift-kueue-operator.svc
        ca:
          secret: {name: metrics-server-cert, key: ca.crt}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-metrics-discovery
  namespace: openshift-kueue-operator
rules:
  - apiGroups: [""]
    resources: [endpoints, pods, services]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-metrics-discovery
  namespace: openshift-kueue-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kueue-metrics-discovery}
subjects:
  - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-metrics-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue-metrics-reader}
subjects:
  - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}
