apiVersion: v1
kind: Namespace
metadata:
  name: resolver
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: coredns, namespace: resolver}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: resolver-coredns}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:coredns"}
subjects:
  - {kind: ServiceAccount, name: coredns, namespace: resolver}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: resolver}
data:
  Corefile: |
    .:5353 {
        errors
        ready :8181
        prometheus :9153
        kubernetes cluster.local
    }
---
apiVersion: v1
kind: Service
metadata: {name: coredns, namespace: resolver}
spec:
  selector: {app: coredns}
  ports:
    - {name: dns, port: 53, targetPort: dns, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: resolver}
spec:
  selector:
    matchLabels: {app: coredns}
  template:
    metadata:
      labels: {app: coredns}
    spec:
      serviceAccountName: coredns
      containers:
        - name: coredns
          image: set-by-wireproof
          command: [/coredns, -conf, /etc/coredns/Corefile]
          ports:
            - {name: dns, containerPort: 5353, protocol: UDP}
            - {name: dns-tcp, containerPort: 5353, protocol: TCP}
            - {name: metrics, containerPort: 9153}
          readinessProbe:
            httpGet: {path: /ready, port: 8181}
            periodSeconds: 2
            timeoutSeconds: 10
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            seccompProfile: {type: RuntimeDefault}
            # The binary in the upstream image carries this capability, and does not start without it.
            capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
          volumeMounts:
            - {name: config, mountPath: /etc/coredns}
      volumes:
        - {name: config, configMap: {name: coredns}}
