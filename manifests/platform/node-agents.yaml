# An agent on each node, to dial and listen as the node and to read Hubble.
apiVersion: v1
kind: Namespace
metadata:
  name: wireproof-nodes
  labels:
    pod-security.kubernetes.io/enforce: privileged
    security.openshift.io/scc.podSecurityLabelSync: "false"
  annotations:
    # Otherwise OpenShift gives each pod the cluster's default node selector, which the other nodes refuse.
    openshift.io/node-selector: ""
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: privileged-on-openshift, namespace: wireproof-nodes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:privileged"}
subjects:
  - {kind: ServiceAccount, name: default, namespace: wireproof-nodes}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: wireproof-nodes}
spec:
  selector:
    matchLabels: {wireproof.dev/agent: node}
  template:
    metadata:
      labels: {wireproof.dev/agent: node}
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: "{{.Image}}"
          # A port-forward costs a node far less than an exec. On an existing cluster the agent idles, and opens no port.
          args: [listen, /var/run/cilium/hubble.sock]
          # With no request, its share of the CPU is 2 to the control plane's 768, and a busy API server starves it.
          resources:
            requests: {cpu: 100m}
          # Hubble's socket is root's.
          securityContext: {runAsUser: 0}
          volumeMounts:
            - {name: cilium, mountPath: /var/run/cilium, readOnly: true}
      volumes:
        - {name: cilium, hostPath: {path: /var/run/cilium, type: DirectoryOrCreate}}
