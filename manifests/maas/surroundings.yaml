# What a MaaS controller finds when it starts. The objects have no status: the suite sets it.
apiVersion: v1
kind: Namespace
metadata:
  name: opendatahub
---
apiVersion: v1
kind: Namespace
metadata:
  name: odh-ai-gateway-infra
---
apiVersion: v1
kind: Namespace
metadata:
  name: openshift-ingress
---
apiVersion: v1
kind: Namespace
metadata:
  name: ai-tenants
---
apiVersion: v1
kind: Namespace
metadata:
  name: models-as-a-service
---
apiVersion: maas.opendatahub.io/v1alpha1
kind: AITenant
metadata:
  name: models-as-a-service
  namespace: ai-tenants
spec: {}
---
apiVersion: maas.opendatahub.io/v1alpha1
kind: MaasTenantConfig
metadata:
  name: default-tenant
  namespace: models-as-a-service
spec:
  telemetry:
    enabled: false
---
apiVersion: dscinitialization.opendatahub.io/v1
kind: DSCInitialization
metadata:
  name: default-dsci
spec:
  applicationsNamespace: opendatahub
  monitoring:
    managementState: Managed
    namespace: opendatahub
