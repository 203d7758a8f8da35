apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gate}
rules:
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, patch, update]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gate}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gate}
subjects: [{kind: ServiceAccount, name: default, namespace: gate}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: keeper}
spec:
  selector: {matchLabels: {app: keeper}}
  template:
    metadata: {labels: {app: keeper}}
    spec:
      containers: [{name: gate, image: example.test/gate:v1}]
{{- range $name, $webhook := .Values.webhooks }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ $name }}}
spec:
  replicas: {{ $webhook.replicas | default 2 }}
  strategy: {type: {{ $webhook.strategy | default "RollingUpdate" }}}
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata: {labels: {app: {{ $name }}}}
    spec:
      containers:
        - name: gate
          image: example.test/gate:v1
          args: [-webhook={{ $name }}, -eager={{ $webhook.eager | default false }}]
          readinessProbe: {httpGet: {port: 8081}, periodSeconds: 1, timeoutSeconds: 5, initialDelaySeconds: {{ $webhook.eager | default false | ternary 0 6 }}}
          lifecycle: {preStop: {sleep: {seconds: {{ $webhook.preStop | default 4 }} }}}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}}
spec: {selector: {app: {{ $name }}}, ports: [{port: 443, targetPort: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gate-{{ $name }}}
webhooks:
  - name: {{ $name }}.gate.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $webhook.failurePolicy | default "Fail" }}
    clientConfig: {service: {namespace: gate, name: {{ $name }}}}
    objectSelector: {matchLabels: {example.test/gated: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
{{- end }}
