# What the specs ask of an existing cluster, beyond what any run does. docs/rbac.yaml has these rights as roles.
rights:
  - {apiGroups: [kueue.openshift.io], resources: [kueues], verbs: [get, create]}
  - {apiGroups: [config.openshift.io], resources: [apiservers], verbs: [get]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get]}
  - {apiGroups: [monitoring.coreos.com], resources: [servicemonitors], verbs: [get]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [kueue-webhook-server-cert, kueue-visibility-server-cert, metrics-server-cert], verbs: [get]}
  - {apiGroups: [kueue.x-k8s.io], resources: [resourceflavors, clusterqueues, localqueues, workloads], verbs: [get, create, delete]}
  - {apiGroups: [visibility.kueue.x-k8s.io], resources: [clusterqueues/pendingworkloads, localqueues/pendingworkloads], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
  - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings, clusterroles, clusterrolebindings], verbs: [get, create, delete]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
disruptive:
  - {apiGroups: [kueue.openshift.io], resources: [kueues], verbs: [patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [patch, delete]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [get]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create]}
  - {apiGroups: [cert-manager.io], resources: [certificates], verbs: [list]}
  - {apiGroups: [cert-manager.io], resources: [certificates, issuers], verbs: [get]}
  - {apiGroups: [cert-manager.io], resources: [certificates/status], verbs: [patch]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings], verbs: [list]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create]}
makes:
  - "K-NET-3: a ServiceAccount beside the managers, with a token, a ClusterRole and a ClusterRoleBinding that let it read /metrics"
  - "K-NET-9: two namespaces"
  - "K-NET-10: a namespace, a ResourceFlavor, a ClusterQueue, a LocalQueue, and a Workload that never gets quota"
  - "K-NET-11: twice that, and two ServiceAccounts with tokens, of which one may list what is pending in its own namespace"
  - "K-CON-6: an empty ConfigMap beside the operator"
