# What a MaaS controller is held to. The egress of maas-api depends on Config, so each spec states the paths that it expects.
version: 2
name: maas

install:
  operator: opendatahub/maas-controller
  resources:
    - apiVersion: maas.opendatahub.io/v1alpha1
      kind: Config
      metadata: {name: default}

parties:
  maas-api:
    standIn:
      namespace: odh-ai-gateway-infra
      labels: &maas-api
        app.kubernetes.io/name: maas-api
        app.kubernetes.io/component: api
        app.kubernetes.io/part-of: models-as-a-service
      realLabels: *maas-api
    restricted: true
  # It differs from maas-api only by name.
  neighbour:
    standIn:
      namespace: odh-ai-gateway-infra
      labels:
        app.kubernetes.io/name: neighbour
        app.kubernetes.io/component: api
        app.kubernetes.io/part-of: models-as-a-service

  dns:
    daemonSet: openshift-dns/dns-default
    optional: true
    serves: [5353/TCP, 5353/UDP]
    services:
      - {name: openshift-dns/dns-default, port: 53, target: 5353/TCP}
      - {name: openshift-dns/dns-default, port: 53, target: 5353/UDP}
  control-plane:
    nodes: control-plane
    serves: [6443/TCP]
    services:
      - {name: default/kubernetes, port: 443, target: 6443/TCP}
  outside: {outside: true}

  # The rules that the specs put in Config select these by their namespaces, labels and port names.
  database:
    standIn:
      namespace: wireproof-databases
      labels: &primary {app: postgres, role: primary}
      ports: &database-ports {postgres: 5432/TCP, statistics: 5433/UDP}
  database-replica:
    standIn:
      namespace: wireproof-databases
      labels: {app: postgres, role: replica}
      ports: {replication: 5432/TCP, lag: 5433/UDP}
  database-wrong-label:
    standIn: {namespace: wireproof-databases, labels: {app: cache}, ports: *database-ports}
  database-wrong-namespace:
    standIn: {namespace: wireproof-other-databases, labels: *primary, ports: *database-ports}

groups:
  databases: [database, database-replica, database-wrong-label, database-wrong-namespace]

# What the CRD does not state. An object is written APIVERSION KIND [NAMESPACE/]NAME.
names:
  egress-policy: networking.k8s.io/v1 NetworkPolicy odh-ai-gateway-infra/maas-api-egress-restrict
  service-monitor: monitoring.coreos.com/v1 ServiceMonitor opendatahub/limitador-metrics
  access-logs: networking.istio.io/v1alpha3 EnvoyFilter openshift-ingress/maas-model-access-logs
  dashboard: perses.dev/v1alpha1 PersesDashboard opendatahub/dashboard-3-maas-usage-admin
  cluster-operand: rbac.authorization.k8s.io/v1 ClusterRole maas-api
  tenant: maas.opendatahub.io/v1alpha1 AITenant ai-tenants/models-as-a-service
  tenant-config: maas.opendatahub.io/v1alpha1 MaasTenantConfig models-as-a-service/default-tenant
  initialization: dscinitialization.opendatahub.io/v1 DSCInitialization default-dsci

  egress-policy-selector: app.kubernetes.io/name=maas-api,app.kubernetes.io/component=api,app.kubernetes.io/part-of=models-as-a-service
  monitoring-condition: MonitoringStackAvailable

  reason-ready: AllOperandsReady
  reason-not-ready: OperandNotReady
  reason-tenants-healthy: AllTenantsHealthy
  reason-no-tenants: NoTenantsFound
  reason-tenants-degraded: TenantsDegraded
  reason-tenants-blocked: TenantsBlocked
