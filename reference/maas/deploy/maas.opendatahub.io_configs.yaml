---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: configs.maas.opendatahub.io
spec:
  group: maas.opendatahub.io
  names:
    kind: Config
    listKind: ConfigList
    plural: configs
    shortNames:
    - maasconfig
    singular: config
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - description: Whether the platform is ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Config holds the platform-wide settings of MaaS. It is the controller owner of every operand,
          so deleting it has them collected.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              ConfigSpec is what the administrator asks for. Admission checks only the shape of egress rules;
              the controller holds a restricted policy to more, and reports a breach in the Ready condition.
            properties:
              limitadorScrapeInterval:
                default: 30s
                description: LimitadorScrapeInterval is how often Prometheus scrapes
                  Limitador.
                maxLength: 16
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              maasApiEgressNetworkPolicy:
                allOf:
                - enum:
                  - Managed
                  - Disabled
                - enum:
                  - Managed
                  - Disabled
                default: Managed
                description: |-
                  MaasAPIEgressNetworkPolicy is Managed to have the controller keep the policy
                  maas-api-egress-restrict, or Disabled to have it removed.
                type: string
              networkPolicyAdditionalEgressRules:
                description: |-
                  NetworkPolicyAdditionalEgressRules come last in the policy, after the default rules or
                  those that replace them.
                items:
                  description: |-
                    NetworkPolicyEgressRule describes a particular set of traffic that is allowed out of pods
                    matched by a NetworkPolicySpec's podSelector. The traffic must match both ports and to.
                    This type is beta-level in 1.8
                  properties:
                    ports:
                      description: |-
                        ports is a list of destination ports for outgoing traffic.
                        Each item in this list is combined using a logical OR. If this field is
                        empty or missing, this rule matches all ports (traffic not restricted by port).
                        If this field is present and contains at least one item, then this rule allows
                        traffic only if the traffic matches at least one port in the list.
                      items:
                        description: NetworkPolicyPort describes a port to allow traffic
                          on
                        properties:
                          endPort:
                            description: |-
                              endPort indicates that the range of ports from port to endPort if set, inclusive,
                              should be allowed by the policy. This field cannot be defined if the port field
                              is not defined or if the port field is defined as a named (string) port.
                              The endPort must be equal or greater than port.
                            format: int32
                            type: integer
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              port represents the port on the given protocol. This can either be a numerical or named
                              port on a pod. If this field is not provided, this matches all port names and
                              numbers.
                              If present, only traffic on the specified protocol AND port will be matched.
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: |-
                              protocol represents the protocol (TCP, UDP, or SCTP) which traffic must match.
                              If not specified, this field defaults to TCP.
                            type: string
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    to:
                      description: |-
                        to is a list of destinations for outgoing traffic of pods selected for this rule.
                        Items in this list are combined using a logical OR operation. If this field is
                        empty or missing, this rule matches all destinations (traffic not restricted by
                        destination). If this field is present and contains at least one item, this rule
                        allows traffic only if the traffic matches at least one item in the to list.
                      items:
                        description: |-
                          NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                          fields are allowed
                        properties:
                          ipBlock:
                            description: |-
                              ipBlock defines policy on a particular IPBlock. If this field is set then
                              neither of the other fields can be.
                            properties:
                              cidr:
                                description: |-
                                  cidr is a string representing the IPBlock
                                  Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                type: string
                              except:
                                description: |-
                                  except is a slice of CIDRs that should not be included within an IPBlock
                                  Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  Except values will be rejected if they are outside the cidr range
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - cidr
                            type: object
                          namespaceSelector:
                            description: |-
                              namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                              standard label selector semantics; if present but empty, it selects all namespaces.

                              If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                              the pods matching podSelector in the namespaces selected by namespaceSelector.
                              Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          podSelector:
                            description: |-
                              podSelector is a label selector which selects pods. This field follows standard label
                              selector semantics; if present but empty, it selects all pods.

                              If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                              the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                              Otherwise it selects the pods matching podSelector in the policy's own namespace.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                maxItems: 32
                type: array
              networkPolicyEgressRules:
                description: |-
                  NetworkPolicyEgressRules restricts maas-api to what it lists: not even DNS or the API server
                  is added. While it is empty, maas-api may reach everything.
                items:
                  description: |-
                    NetworkPolicyEgressRule describes a particular set of traffic that is allowed out of pods
                    matched by a NetworkPolicySpec's podSelector. The traffic must match both ports and to.
                    This type is beta-level in 1.8
                  properties:
                    ports:
                      description: |-
                        ports is a list of destination ports for outgoing traffic.
                        Each item in this list is combined using a logical OR. If this field is
                        empty or missing, this rule matches all ports (traffic not restricted by port).
                        If this field is present and contains at least one item, then this rule allows
                        traffic only if the traffic matches at least one port in the list.
                      items:
                        description: NetworkPolicyPort describes a port to allow traffic
                          on
                        properties:
                          endPort:
                            description: |-
                              endPort indicates that the range of ports from port to endPort if set, inclusive,
                              should be allowed by the policy. This field cannot be defined if the port field
                              is not defined or if the port field is defined as a named (string) port.
                              The endPort must be equal or greater than port.
                            format: int32
                            type: integer
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              port represents the port on the given protocol. This can either be a numerical or named
                              port on a pod. If this field is not provided, this matches all port names and
                              numbers.
                              If present, only traffic on the specified protocol AND port will be matched.
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: |-
                              protocol represents the protocol (TCP, UDP, or SCTP) which traffic must match.
                              If not specified, this field defaults to TCP.
                            type: string
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    to:
                      description: |-
                        to is a list of destinations for outgoing traffic of pods selected for this rule.
                        Items in this list are combined using a logical OR operation. If this field is
                        empty or missing, this rule matches all destinations (traffic not restricted by
                        destination). If this field is present and contains at least one item, this rule
                        allows traffic only if the traffic matches at least one item in the to list.
                      items:
                        description: |-
                          NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                          fields are allowed
                        properties:
                          ipBlock:
                            description: |-
                              ipBlock defines policy on a particular IPBlock. If this field is set then
                              neither of the other fields can be.
                            properties:
                              cidr:
                                description: |-
                                  cidr is a string representing the IPBlock
                                  Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                type: string
                              except:
                                description: |-
                                  except is a slice of CIDRs that should not be included within an IPBlock
                                  Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  Except values will be rejected if they are outside the cidr range
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - cidr
                            type: object
                          namespaceSelector:
                            description: |-
                              namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                              standard label selector semantics; if present but empty, it selects all namespaces.

                              If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                              the pods matching podSelector in the namespaces selected by namespaceSelector.
                              Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          podSelector:
                            description: |-
                              podSelector is a label selector which selects pods. This field follows standard label
                              selector semantics; if present but empty, it selects all pods.

                              If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                              the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                              Otherwise it selects the pods matching podSelector in the policy's own namespace.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                maxItems: 32
                type: array
              usageLogging:
                default: false
                description: |-
                  UsageLogging chooses where the gateway sends usage logs: usage-logs-collector if true,
                  else data-science-usage-logs-collector. It does not turn them on or off.
                type: boolean
              usageMetricsDashboard:
                default: false
                description: |-
                  UsageMetricsDashboard asks for the Perses dashboard dashboard-3-maas-usage-admin. A tenant
                  with telemetry on is then Degraded while the monitoring stack is unavailable.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: each networkPolicyEgressRules entry must specify at least one
                port or one destination
              rule: '!has(self.networkPolicyEgressRules) || self.networkPolicyEgressRules.all(r,
                (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) >
                0))'
            - message: each networkPolicyAdditionalEgressRules entry must specify
                at least one port or one destination
              rule: '!has(self.networkPolicyAdditionalEgressRules) || self.networkPolicyAdditionalEgressRules.all(r,
                (has(r.ports) && size(r.ports) > 0) || (has(r.to) && size(r.to) >
                0))'
            - message: networkPolicyEgressRules and networkPolicyAdditionalEgressRules
                must be unset when maasApiEgressNetworkPolicy is Disabled
              rule: '!has(self.maasApiEgressNetworkPolicy) || self.maasApiEgressNetworkPolicy
                != ''Disabled'' || ((!has(self.networkPolicyEgressRules) || size(self.networkPolicyEgressRules)
                == 0) && (!has(self.networkPolicyAdditionalEgressRules) || size(self.networkPolicyAdditionalEgressRules)
                == 0))'
          status:
            description: ConfigStatus is what the controller last saw.
            properties:
              conditions:
                description: Conditions are Ready, for the default tenant and the
                  operands, and TenantsHealthy, for all tenants.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
            type: object
        type: object
        x-kubernetes-validations:
        - message: Config name must be default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources:
      status: {}
