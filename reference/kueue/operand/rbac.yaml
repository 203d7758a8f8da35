# The roles come from Kueue's own manifests, under the prefix "kueue-".
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager
  namespace: openshift-kueue-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue-manager-role}
subjects:
  - {kind: ServiceAccount, name: kueue-controller-manager, namespace: openshift-kueue-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-metrics-auth-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue-metrics-auth-role}
subjects:
  - {kind: ServiceAccount, name: kueue-controller-manager, namespace: openshift-kueue-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-leader-election-rolebinding
  namespace: openshift-kueue-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kueue-leader-election-role}
subjects:
  - {kind: ServiceAccount, name: kueue-controller-manager, namespace: openshift-kueue-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-manager-secrets-rolebinding
  namespace: openshift-kueue-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kueue-manager-secrets-role}
subjects:
  - {kind: ServiceAccount, name: kueue-controller-manager, namespace: openshift-kueue-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-visibility-server-auth-reader
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: kueue-controller-manager, namespace: openshift-kueue-operator}
