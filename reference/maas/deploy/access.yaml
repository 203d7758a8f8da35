# Rights are held by name wherever RBAC allows it, which for create it does not. A list or watch passes
# because it selects on metadata.name. Where OwnerReferencesPermissionEnforcement is on, as on OpenShift,
# setting an owner needs delete on the operand and update on configs/finalizers.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: maas-controller
  namespace: opendatahub
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: maas-controller
rules:
  - apiGroups: [maas.opendatahub.io]
    resources: [configs]
    verbs: [create]
  - apiGroups: [maas.opendatahub.io]
    resources: [configs]
    resourceNames: [default]
    verbs: [get, list, watch]
  - apiGroups: [maas.opendatahub.io]
    resources: [configs/status, configs/finalizers]
    resourceNames: [default]
    verbs: [update]
  - apiGroups: [maas.opendatahub.io]
    resources: [aitenants]
    verbs: [list, watch]
  - apiGroups: [dscinitialization.opendatahub.io]
    resources: [dscinitializations]
    resourceNames: [default-dsci]
    verbs: [get, list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [maas-api]
    verbs: [get, list, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: maas-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maas-controller}
subjects:
  - {kind: ServiceAccount, name: maas-controller, namespace: opendatahub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: maas-controller
  namespace: odh-ai-gateway-infra
rules:
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [maas-api-egress-restrict]
    verbs: [get, list, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: maas-controller
  namespace: odh-ai-gateway-infra
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: maas-controller}
subjects:
  - {kind: ServiceAccount, name: maas-controller, namespace: opendatahub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: maas-controller
  namespace: opendatahub
rules:
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [create]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    resourceNames: [limitador-metrics]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [perses.dev]
    resources: [persesdashboards]
    verbs: [create]
  - apiGroups: [perses.dev]
    resources: [persesdashboards]
    resourceNames: [dashboard-3-maas-usage-admin]
    verbs: [get, list, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: maas-controller
  namespace: opendatahub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: maas-controller}
subjects:
  - {kind: ServiceAccount, name: maas-controller, namespace: opendatahub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: maas-controller
  namespace: openshift-ingress
rules:
  - apiGroups: [networking.istio.io]
    resources: [envoyfilters]
    verbs: [create]
  - apiGroups: [networking.istio.io]
    resources: [envoyfilters]
    resourceNames: [maas-model-access-logs]
    verbs: [get, list, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: maas-controller
  namespace: openshift-ingress
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: maas-controller}
subjects:
  - {kind: ServiceAccount, name: maas-controller, namespace: opendatahub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: maas-controller
  namespace: models-as-a-service
rules:
  - apiGroups: [maas.opendatahub.io]
    resources: [maastenantconfigs]
    resourceNames: [default-tenant]
    verbs: [get, list, watch]
  - apiGroups: [maas.opendatahub.io]
    resources: [maastenantconfigs/status]
    resourceNames: [default-tenant]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: maas-controller
  namespace: models-as-a-service
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: maas-controller}
subjects:
  - {kind: ServiceAccount, name: maas-controller, namespace: opendatahub}
