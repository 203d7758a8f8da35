apiVersion: v1
kind: ServiceAccount
metadata:
  name: openshift-kueue-operator
  namespace: openshift-kueue-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-kueue-operator
rules:
  - apiGroups: [kueue.openshift.io]
    resources: [kueues]
    verbs: [get, list, watch, patch]
  - apiGroups: [kueue.openshift.io]
    resources: [kueues/status]
    verbs: [patch]
  - apiGroups: [config.openshift.io]
    resources: [apiservers]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch, create, patch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: [list, watch, create, patch, delete]
  # The operator grants the manager rights that it does not hold itself.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-kueue-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: openshift-kueue-operator}
subjects:
  - {kind: ServiceAccount, name: openshift-kueue-operator, namespace: openshift-kueue-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshift-kueue-operator
  namespace: openshift-kueue-operator
rules:
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts, services]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [cilium.io]
    resources: [ciliumnetworkpolicies]
    verbs: [create, patch, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates, issuers]
    verbs: [create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [create, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    verbs: [bind, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshift-kueue-operator
  namespace: openshift-kueue-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: openshift-kueue-operator}
subjects:
  - {kind: ServiceAccount, name: openshift-kueue-operator, namespace: openshift-kueue-operator}
---
# The visibility server reads the aggregator's client CA from kube-system.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshift-kueue-operator
  namespace: kube-system
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: [extension-apiserver-authentication-reader]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshift-kueue-operator
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: openshift-kueue-operator}
subjects:
  - {kind: ServiceAccount, name: openshift-kueue-operator, namespace: openshift-kueue-operator}
