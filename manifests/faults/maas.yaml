# Variants of the reference MaaS controller. docs/maintainers/faults.md says how to add one.
faults:
  - number: 30
    title: The CRD lacks its rule on the name
    caughtBy: M-ADM-1
    says: accepted a Config named cluster, and must refuse it
    edits:
      - file: &crdFile deploy/maas.opendatahub.io_configs.yaml
        old: "        x-kubernetes-validations:\n        - message: Config name must be default\n          rule: self.metadata.name == 'default'\n"
        new: ""
    signs:
      - of: &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: configs.maas.opendatahub.io}
        lacks: Config name must be default

  - number: 30
    title: The CRD lacks its rule on empty replacement rules
    caughtBy: M-ADM-5
    says: 'accepted the spec \{"networkPolicyEgressRules".*must refuse it'
    edits:
      - file: *crdFile
        old: |2
                      - message: each networkPolicyEgressRules entry must specify at least one
                          port or one destination
                        rule: '!has(self.networkPolicyEgressRules) || self.networkPolicyEgressRules.all(r,
                          (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) >
                          0))'
        new: ""
    signs: [{of: *crd, lacks: each networkPolicyEgressRules entry must}]

  - number: 30
    title: The CRD lacks its rule on empty additional rules
    caughtBy: M-ADM-5
    says: 'accepted the spec \{"networkPolicyAdditionalEgressRules".*must refuse it'
    edits:
      - file: *crdFile
        old: |2
                      - message: each networkPolicyAdditionalEgressRules entry must specify
                          at least one port or one destination
                        rule: '!has(self.networkPolicyAdditionalEgressRules) || self.networkPolicyAdditionalEgressRules.all(r,
                          (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) >
                          0))'
        new: ""
    signs: [{of: *crd, lacks: each networkPolicyAdditionalEgressRules entry must}]

  - number: 30
    title: The CRD lacks its rule on Disabled with rules
    caughtBy: M-ADM-6
    says: 'accepted the spec \{"maasApiEgressNetworkPolicy":"Disabled".*must refuse it'
    edits:
      - file: *crdFile
        old: |2
                      - message: networkPolicyEgressRules and networkPolicyAdditionalEgressRules
                          must be unset when maasApiEgressNetworkPolicy is Disabled
                        rule: '!has(self.maasApiEgressNetworkPolicy) || self.maasApiEgressNetworkPolicy
                          != ''Disabled'' || ((!has(self.networkPolicyEgressRules) || size(self.networkPolicyEgressRules)
                          == 0) && (!has(self.networkPolicyAdditionalEgressRules) || size(self.networkPolicyAdditionalEgressRules)
                          == 0))'
        new: ""
    signs: [{of: *crd, lacks: '"message":"[^"]*must be unset when'}]

  - number: 31
    title: Allow-all stays beside the replacement rules
    caughtBy: M-NET-2
    says: 'after a replacement rule(?s:.*)expected denied, got allowed.*\s+.*maas-api-egress-restrict'
    edits:
      - {file: internal/egress/rules.go, old: "slices.Concat(base, additional)", new: "slices.Concat(base, defaultRules()[2:], additional)"}

  - number: 32
    title: The additional rules never reach the policy
    caughtBy: M-NET-3
    spec: opens just what
    says: 'after additional rules(?s:.*)expected allowed, got denied'
    edits:
      - {file: internal/egress/rules.go, old: "spec.NetworkPolicyAdditionalEgressRules\n", new: "spec.NetworkPolicyAdditionalEgressRules[:0]\n"}

  - number: 33
    title: An ipBlock loses its exceptions
    caughtBy: M-NET-4
    says: 'under except(?s:.*)outside-host 5432/TCP\s+expected denied, got allowed'
    edits:
      - file: internal/egress/rules.go
        old: "\tif len(base) == 0 {\n"
        new: |
          for _, rule := range base {
            for _, peer := range rule.To {
              if peer.IPBlock != nil {
                peer.IPBlock.Except = nil
              }
            }
          }
          if len(base) == 0 {

  - number: 34
    title: Rules that are too broad are applied
    caughtBy: M-NET-5
    spec: applies no restricted rule
    says: 'with no peers opens nothing(?s:.*)expected denied, got allowed'
    edits:
      - {file: internal/egress/validate.go, old: "range rules {", new: "range rules[:0] {"}

  - number: 35
    title: Without replacement rules, an existing policy is left as it is
    caughtBy: M-NET-7
    spec: restores the default
    says: 'after clearing the replacement rules(?s:.*)expected allowed, got denied'
    edits:
      - file: internal/controller/operands.go
        old: "\tcase owned.YieldsToUser"
        new: "\tcase owned.Ref == operand.EgressPolicy.Ref && len(config.Spec.NetworkPolicyEgressRules) == 0:\n\t\treturn nil\n\tcase owned.YieldsToUser"

  - number: 36
    title: No Ready tenant reads the same as some
    caughtBy: M-CON-2
    says: 'TenantsHealthy False/TenantsDegraded, just as with one of two'
    edits:
      - {file: internal/health/config.go, old: '"TenantsBlocked"', new: '"TenantsDegraded"'}

  - number: 37
    title: Usage logs go to the other collector
    caughtBy: M-OBJ-2
    says: 'exports to \[data-science-usage-logs-collector\], expected only usage-logs-collector'
    edits:
      - {file: internal/operand/accesslogs.go, old: "if spec.UsageLogging {", new: "if !spec.UsageLogging {"}

  - number: 37
    title: A change of usageLogging is noticed only with one of the interval
    caughtBy: M-OBJ-2
    says: 'exports to \[usage-logs-collector\], expected only data-science-usage-logs-collector'
    edits:
      - {file: internal/operand/accesslogs.go, old: "func accessLogs(", new: "var noticed v1alpha1.ConfigSpec\n\nfunc accessLogs("}
      - file: internal/operand/accesslogs.go
        old: "if spec.UsageLogging {"
        new: "if spec.LimitadorScrapeInterval != noticed.LimitadorScrapeInterval {\nnoticed = spec\n}\nif noticed.UsageLogging {"

  - number: 38
    title: The ClusterRole has no owner
    caughtBy: M-LIF-1
    spec: makes Config the controller owner
    says: 'ClusterRole.*maas-api does not name Config/default'
    edits:
      - file: internal/controller/operands.go
        old: &ownership "\treturn controllerutil.SetControllerReference("
        new: "\tif object.GetKind() == \"ClusterRole\" {\n\t\tobject.SetOwnerReferences(nil)\n\t\treturn nil\n\t}\n\treturn controllerutil.SetControllerReference("
    signs:
      - of: &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: maas-api}
        lacks: ownerReferences

  - number: 38
    title: Config owns the ClusterRole, but not as its controller
    caughtBy: M-LIF-1
    spec: makes Config the controller owner
    says: 'ClusterRole.*maas-api names Config/default as an owner, but not as its controller'
    edits:
      - file: internal/controller/operands.go
        old: *ownership
        new: "\tif object.GetKind() == \"ClusterRole\" {\n\t\treturn controllerutil.SetOwnerReference(config, object, r.client.Scheme())\n\t}\n\treturn controllerutil.SetControllerReference("
    signs: [{of: *role, lacks: '"controller":true'}]
