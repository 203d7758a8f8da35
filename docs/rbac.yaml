# What `wireproof run --kubeconfig` needs, without --disruptive.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wireproof}
rules:
  # To read what it judges, certificates included, and to save it after a failure.
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list]}
  # Agents and stand-ins, and a ConfigMap that makes the operator reconcile.
  - {apiGroups: [""], resources: [namespaces, pods, serviceaccounts, configmaps], verbs: [create, update, patch, delete]}
  - {apiGroups: [""], resources: [pods/exec, serviceaccounts/token], verbs: [create]}
  - {apiGroups: [""], resources: [pods/ephemeralcontainers], verbs: [update]}
  - {apiGroups: [apps], resources: [daemonsets, deployments], verbs: [create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, patch]}
  # The node agents' privileges on OpenShift, and a token that may scrape metrics.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, clusterroles, clusterrolebindings], verbs: [create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind, escalate]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  # A contract's webhooks: short-lived copies of them, dry runs of the kinds that they are for, and calls to each replica.
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [create, delete]}
  - {apiGroups: ["*"], resources: ["*"], verbs: [create]}
  # Queues for the webhook and visibility specs, and the dry runs of admission specs.
  - {apiGroups: [kueue.x-k8s.io], resources: ["*"], verbs: [create, delete]}
  - {apiGroups: [kueue.openshift.io, maas.opendatahub.io], resources: [kueues, configs], verbs: [create, update, patch]}
