# What `wireproof run --kubeconfig` needs; docs/existing.md says which roles to bind. `--dry-run` names any right that is missing.
---
# Any run of a whole cluster. Bind it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof}
rules:
  # The parties, the stand-ins and their agents.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, create, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}  # get is for a proxy that passes only WebSocket
  - {apiGroups: [""], resources: [pods/ephemeralcontainers], verbs: [update]}
  - {apiGroups: [""], resources: [services], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, daemonsets, statefulsets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [get, list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, create, delete]}
  # The Leases, the deadline, and what dead runs left.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, create, update, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [get, list, create, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles/finalizers], verbs: [update]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings, clusterrolebindings], verbs: [create]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [list]}
  # To see that a namespace which the run made holds nothing of anyone else's. Only metadata is asked for.
  - {apiGroups: ["*"], resources: ["*"], verbs: [list]}
  # The node agents' privileges on OpenShift.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: ["system:openshift:scc:privileged"], verbs: [bind]}
  # What the API server calls the subject for.
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [list]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list]}
  # Every kind of policy, and the one that the environment suite makes.
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, create]}
  - {apiGroups: [cilium.io], resources: [ciliumnetworkpolicies, ciliumclusterwidenetworkpolicies, ciliumendpoints], verbs: [list]}
  - {apiGroups: [policy.networking.k8s.io], resources: [adminnetworkpolicies, baselineadminnetworkpolicies, clusternetworkpolicies], verbs: [list]}
  - {apiGroups: [projectcalico.org, crd.projectcalico.org], resources: [networkpolicies, globalnetworkpolicies], verbs: [list]}
  - {apiGroups: [crd.antrea.io], resources: [networkpolicies, clusternetworkpolicies], verbs: [list]}
  - {apiGroups: [networking.k8s.aws], resources: [applicationnetworkpolicies, clusternetworkpolicies], verbs: [list]}
  - {apiGroups: [k8s.ovn.org], resources: [egressfirewalls], verbs: [list]}
  - {apiGroups: [network.openshift.io], resources: [egressnetworkpolicies], verbs: [list]}
  - {apiGroups: [k8s.cni.cncf.io], resources: [multi-networkpolicies], verbs: [list]}
  - {apiGroups: [networking.gke.io], resources: [fqdnnetworkpolicies], verbs: [list]}
---
# Any run with --namespaces. Bind it with a RoleBinding in each of them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-namespaced}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, create, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [pods/ephemeralcontainers], verbs: [update]}
  - {apiGroups: [""], resources: [services], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, daemonsets, statefulsets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [get, list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  # The Lease, the deadline, and what dead runs left.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, delete]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, create, delete]}
  - {apiGroups: [batch], resources: [jobs/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create]}
  - {apiGroups: [""], resources: [configmaps/finalizers], verbs: [update]}
  # Every namespaced kind of policy.
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list]}
  - {apiGroups: [cilium.io], resources: [ciliumnetworkpolicies], verbs: [list]}
  - {apiGroups: [projectcalico.org, crd.projectcalico.org, crd.antrea.io], resources: [networkpolicies], verbs: [list]}
  - {apiGroups: [networking.k8s.aws], resources: [applicationnetworkpolicies], verbs: [list]}
  - {apiGroups: [k8s.ovn.org], resources: [egressfirewalls], verbs: [list]}
  - {apiGroups: [network.openshift.io], resources: [egressnetworkpolicies], verbs: [list]}
  - {apiGroups: [k8s.cni.cncf.io], resources: [multi-networkpolicies], verbs: [list]}
  - {apiGroups: [networking.gke.io], resources: [fqdnnetworkpolicies], verbs: [list]}
---
# A contract whose subject has webhooks or APIServices: short-lived copies of the webhooks, calls to each replica, and a dry run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-webhooks}
rules:
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods/proxy], verbs: [get, create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
---
# The kueue suite. It creates Kueues and Deployments only as dry runs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-kueue}
rules:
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
---
# What --disruptive adds to that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-kueue-disruptive}
rules:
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
---
# The maas suite. Without --disruptive it creates and patches Configs only as dry runs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-maas}
rules:
  - {apiGroups: [maas.opendatahub.io], resources: [configs], verbs: [get, create, patch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get]}
  - {apiGroups: [monitoring.coreos.com], resources: [servicemonitors], verbs: [get]}
---
# What --disruptive adds to that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof-maas-disruptive}
rules:
  - {apiGroups: [maas.opendatahub.io], resources: [configs], verbs: [delete]}
  - {apiGroups: [maas.opendatahub.io], resources: [aitenants, maastenantconfigs], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [maas.opendatahub.io], resources: [aitenants/status, maastenantconfigs/status], verbs: [update]}
  - {apiGroups: [dscinitialization.opendatahub.io], resources: [dscinitializations], verbs: [get]}
  - {apiGroups: [dscinitialization.opendatahub.io], resources: [dscinitializations/status], verbs: [update]}
  - {apiGroups: [networking.istio.io], resources: [envoyfilters], verbs: [get]}
  - {apiGroups: [perses.dev], resources: [persesdashboards], verbs: [get, create, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [get]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create]}
