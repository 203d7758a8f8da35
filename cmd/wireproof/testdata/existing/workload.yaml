# Someone else's workload, in namespaces that admit no more than OpenShift's do. AGENT is an image that can serve HTTP.
# There is no List: kubectl checks one against the whole of /openapi/v2, which a busy API server may not build in time.
apiVersion: v1
kind: Namespace
metadata:
  name: till
  labels: {pod-security.kubernetes.io/enforce: restricted}
  annotations: {openshift.io/sa.scc.uid-range: 1000680000/10000}
---
apiVersion: v1
kind: Namespace
metadata: {name: till-monitoring}
---
# A stand-in for two SCCs: restricted-v2 in till, and nonroot in till-monitoring.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: till}
spec:
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [till, till-monitoring]}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/ephemeralcontainers]}
  variables:
    - name: contexts
      expression: object.spec.containers.map(c, c.securityContext) + object.spec.?ephemeralContainers.orValue([]).map(c, c.securityContext)
  validations:
    - message: the user is outside the namespace's range
      expression: request.namespace != 'till' || variables.contexts.all(c, c.?runAsUser.orValue(0) / 10000 == 100068)
    - message: seccomp may not be set
      expression: request.namespace != 'till-monitoring' || variables.contexts.all(c, !has(c.seccompProfile))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: till}
spec: {policyName: till, validationActions: [Deny]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: till}
spec:
  replicas: 2
  selector: {matchLabels: &web {app: web, role: server}}
  template:
    metadata: {labels: *web}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext:
        seccompProfile: {type: RuntimeDefault}
        # As CRI-O leaves it, here and below.
        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "1024"}]
      containers:
        - name: web
          image: AGENT
          args: [registry, /]
          ports: [{containerPort: 5000}]
          securityContext: {runAsUser: 1000680000, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shopper, namespace: till}
spec:
  selector: {matchLabels: {app: shopper}}
  template:
    metadata: {labels: {app: shopper}}
    spec:
      securityContext:
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "1024"}]
      containers:
        - name: idle
          image: AGENT
          args: [idle]
          securityContext: {runAsUser: 1000680000, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: spare, namespace: till}
spec:
  replicas: 0
  selector: {matchLabels: {tier: spare}}
  template:
    metadata: {labels: {tier: spare}}
    spec:
      securityContext:
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "1024"}]
      containers:
        - name: idle
          image: AGENT
          args: [idle]
          securityContext: {runAsUser: 1000680000, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: prometheus, namespace: till-monitoring}
spec:
  selector: {matchLabels: {app: prometheus}}
  template:
    metadata: {labels: {app: prometheus}}
    spec:
      securityContext:
        runAsUser: 65534
        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "1024"}]
      containers: [{name: idle, image: AGENT, args: [idle], securityContext: {runAsNonRoot: true}}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: till}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 5000}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: till}
spec: {selector: {matchLabels: {app: web}}, minAvailable: 1}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: till}
spec:
  podSelector: {matchLabels: {role: server}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{podSelector: {matchLabels: {app: shopper}}}], ports: [{port: 5000}]}]
  egress:
    - ports: [{port: 8443}, {port: 123, protocol: UDP}]
      to:
        - podSelector: {matchLabels: {app: web, tier: spare}}
        - {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: till-monitoring}}, podSelector: {matchLabels: {app: prometheus}}}
---
# As from OpenShift 4.22, it does not admit 8443.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: prometheus, namespace: till-monitoring}
spec:
  podSelector: {}
  ingress: [{ports: [{port: 9091}, {port: 123, protocol: UDP}]}]
