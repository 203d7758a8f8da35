# Variants of the reference Kueue operator. docs/maintainers/faults.md says how to add one.
lease: openshift-kueue-operator/openshift-kueue-operator
faults:
  - number: 1
    title: The manager's pods lack the label that most policies select
    caughtBy: K-NET-1
    spec: lets DNS reach
    says: 'kueue-controller-manager\S+ -> .* 5353/\w+\s+expected allowed, got denied'
    edits:
      - {file: operand/manager.yaml, old: "        app.openshift.io/name: kueue\n", new: ""}
    signs:
      - of: {apiVersion: v1, kind: Pod, namespace: openshift-kueue-operator}
        has: '"labels":\{"app.kubernetes.io/name":"kueue","control-plane".*"phase":"Running"'

  - number: 2
    title: The metrics rule uses the Service's name for the port
    caughtBy: K-NET-3
    says: '8443/TCP\s+expected allowed, got denied'
    edits:
      - {file: operand/policies.yaml, old: "port: 8443}\n      from:", new: "port: https}\n      from:"}
    signs:
      - of: &policies {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, namespace: openshift-kueue-operator}
        has: '"port":"https"'

  - number: 3
    title: Anyone may reach the metrics port
    caughtBy: K-NET-3
    says: '8443/TCP\s+expected denied, got allowed.*\s+.*kueue-allow-ingress-egress-metrics'
    edits:
      - file: operand/policies.yaml
        old: |2
                from:
                  - namespaceSelector:
                      matchLabels: {openshift.io/cluster-monitoring: "true"}
                  - namespaceSelector:
                      matchLabels: {kubernetes.io/metadata.name: openshift-monitoring}
                  - namespaceSelector:
                      matchLabels: {kubernetes.io/metadata.name: openshift-user-workload-monitoring}
        new: ""
    signs: [{of: *policies, has: '"ingress":\[\{"ports"'}]

  - number: 4
    title: The DNS rule opens the Service's 53, and the pods listen on 5353
    caughtBy: K-NET-1
    says: '5353/\w+\s+expected allowed, got denied'
    edits:
      - {file: operand/policies.yaml, old: "port: dns-tcp}", new: "port: 53}"}
      - {file: operand/policies.yaml, old: "port: dns}", new: "port: 53}"}
    signs: [{of: *policies, has: '"port":53,'}]

  - number: 5
    title: The DNS rule leaves out TCP
    caughtBy: K-NET-1
    says: '5353/TCP\s+expected allowed, got denied'
    edits:
      - {file: operand/policies.yaml, old: "        - {protocol: TCP, port: dns-tcp}\n", new: ""}
    signs: [{of: *policies, has: '"ports":\[\{"port":"dns",'}]

  - number: 6
    title: A stray dash splits the DNS peer in two
    caughtBy: K-NET-1
    says: 'dns-wrong-label\S* 5353/\w+\s+expected denied, got allowed.*\s+.*kueue-allow-egress-cluster-dns'
    edits:
      - {file: operand/policies.yaml, old: "openshift-dns}\n          podSelector:", new: "openshift-dns}\n        - podSelector:"}
    signs: &splitPeer [{of: *policies, has: ',\{"podSelector"'}]

  - number: 7
    title: A stray dash splits the webhook's peer in two
    caughtBy: K-NET-6
    says: 'api-server-wrong-label\S* -> .* 9443/TCP\s+expected denied, got allowed.*\s+.*kueue-allow-ingress-egress-webhook'
    edits:
      - file: operand/policies.yaml
        old: "          podSelector:\n            matchLabels: {app: openshift-kube-apiserver}\n  egress:"
        new: "        - podSelector:\n            matchLabels: {app: openshift-kube-apiserver}\n  egress:"
    signs: *splitPeer

  - number: 8
    title: The API rule opens the Service's 443, and the server listens on 6443
    caughtBy: K-NET-2
    says: '6443/TCP\s+expected allowed, got denied'
    edits:
      - {file: operand/policies.yaml, old: "port: 6443}", new: "port: 443}"}
    signs: &port443 [{of: *policies, has: '"port":443,'}]
    # They keep the sound operator from the API server too.
    deleteOnRemoval: [*policies]

  - number: 9
    title: The webhook rule opens the Service's 443, and the pods listen on 9443
    caughtBy: K-NET-6
    says: '9443/TCP\s+expected allowed, got denied'
    edits:
      - {file: operand/policies.yaml, old: "port: webhook-server}\n      from:", new: "port: 443}\n      from:"}
    signs: *port443

  - number: 10
    title: The visibility rule opens every port
    caughtBy: K-NET-7
    says: 'expected denied, got allowed.*\s+.*kueue-allow-ingress-egress-visibility'
    edits:
      - {file: operand/policies.yaml, old: "    - ports:\n        - {protocol: TCP, port: visibility}\n      from:", new: "    - from:"}
    signs: [{of: *policies, has: '"from":\[\{"namespaceSelector":\{\}\}\]\}'}]

  - number: 11
    title: The visibility policy also selects the operator
    caughtBy: K-NET-8
    says: 'openshift-kueue-operator-\S+ -> .* 8082/TCP\s+expected denied, got allowed.*\s+.*kueue-allow-ingress-egress-visibility'
    edits:
      - file: operand/policies.yaml
        old: "visibility\n  namespace: openshift-kueue-operator\nspec:\n  podSelector:\n    matchLabels: {app.kubernetes.io/name"
        new: "visibility\n  namespace: openshift-kueue-operator\nspec:\n  podSelector:\n    matchLabels: {app.openshift.io/name"
    signs: [{of: *policies, has: '"name":"kueue-allow-ingress-egress-visibility".*"app.openshift.io/name"'}]

  - number: 12
    title: A seventh policy lets everything out
    caughtBy: K-NET-7
    says: 'expected denied, got allowed.*\s+.*kueue-allow-all-egress'
    edits:
      - file: operand/policies.yaml
        old: "  name: kueue-deny-all\n"
        new: |2
            name: kueue-allow-all-egress
            namespace: openshift-kueue-operator
          spec:
            podSelector:
              matchLabels: {app.openshift.io/name: kueue}
            policyTypes: [Egress]
            egress: [{}]
          ---
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          metadata:
            name: kueue-deny-all
    signs: [{of: *policies, has: kueue-allow-all-egress}]
    deleteOnRemoval:
      - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, namespace: openshift-kueue-operator, name: kueue-allow-all-egress}

  - number: 13
    title: There is no policy at all
    caughtBy: K-NET-7
    says: 'expected denied, got allowed'
    edits:
      - {file: internal/manifests/source.go, old: "\t\treadObjects(operand, \"policies.yaml\", &s.Policies),\n", new: ""}
    deleteOnInjection: [*policies]
    # This one is applied last and deleted last.
    signs: [{of: *policies, lacks: kueue-deny-all}]

  - number: 14
    title: The webhooks call a port that the Service lacks, and ignore the failure
    caughtBy: K-NET-9
    spec: has Kueue's webhook refuse
    says: fails open
    edits:
      - {file: operand/admission.yaml, old: "failurePolicy: Fail", new: "failurePolicy: Ignore"}
      - {file: operand/admission.yaml, old: "port: 443", new: "port: 9443"}
    signs:
      - {of: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration}, has: &ignored '"failurePolicy":"Ignore"'}
      - {of: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration}, has: *ignored}

  - number: 15
    title: The metrics certificate is for another Service
    caughtBy: K-TLS-1
    says: 'kueue-metrics-service.*which lacks.*kueue-controller-manager-metrics-service'
    edits:
      - file: operand/certificates.yaml
        old: "kueue-controller-manager-metrics-service.openshift-kueue-operator.svc\n    - kueue-controller-manager-metrics-service."
        new: "kueue-metrics-service.openshift-kueue-operator.svc\n    - kueue-metrics-service."
    signs:
      - of: {apiVersion: v1, kind: Secret, namespace: openshift-kueue-operator, name: metrics-server-cert}
        has: '"cert-manager.io/alt-names":"kueue-metrics-service'
    # No object shows when a running manager has picked up a new Secret.
    restart: manager
    settles: true

  - number: 16
    title: The manager gets no TLS settings
    caughtBy: K-TLS-2
    says: accepts .*, which the contract does not list
    edits:
      - {file: operand/tls-profiles.yaml, old: "Intermediate:\n", new: "Intermediate: {}\nUnused:\n"}
    signs:
      - {of: {apiVersion: v1, kind: ConfigMap, namespace: openshift-kueue-operator, name: kueue-manager-config}, lacks: cipherSuites}
    settles: true

  - number: 17
    title: The CRDs get a fixed caBundle in place of the injected one
    caughtBy: K-TLS-3
    says: 'the caBundle of the CRD .* does not verify'
    edits:
      - file: operand/conversion.yaml
        old: "metadata:\n  annotations:\n    cert-manager.io/inject-ca-from: openshift-kueue-operator/webhook-cert\n"
        new: ""
      - file: operand/conversion.yaml
        old: "      clientConfig:\n"
        new: "      clientConfig:\n        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJOakNCNmFBREFnRUNBaFJ0YXpOT2dkcVZZQTlLY3lFS2x4OC9vZHovNWpBRkJnTXJaWEF3RURFT01Bd0cKQTFVRUF3d0ZjM1JoYkdVd0lCY05Nall4TWpJMU1qQXhNRFE0V2hnUE1qRXlOakV5TURFeU1ERXdORGhhTUJBeApEakFNQmdOVkJBTU1CWE4wWVd4bE1Db3dCUVlESzJWd0F5RUFVN3BqaFRZVXN4bUxEdnFCRklaYmtaZDRmb3BHCk1OQmNZSWNyaXo4M3k0K2pVekJSTUIwR0ExVWREZ1FXQkJUVkJWaUV0cGcxTzF0bDdxNW9ZZjNBRG9LRzlUQWYKQmdOVkhTTUVHREFXZ0JUVkJWaUV0cGcxTzF0bDdxNW9ZZjNBRG9LRzlUQVBCZ05WSFJNQkFmOEVCVEFEQVFILwpNQVVHQXl0bGNBTkJBSVhES2FMdUtKVEFWZGVMWmsxdWJReElBWnNHUlFkcTNJNjY0UllrQnZudGJvVDdQL0JXCllENVl6dkJ2bW5RWTBiU3R3SEZuRHZFMjRKSHN5bU80NlFFPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==\n"
    signs:
      # An empty bundle counts, so that removal waits for the injector.
      - of: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
        has: '"clientConfig":\{("caBundle":"[^"]*SEZuRHZFMjRKSHN5bU80[^"]*",)?"service"'

  - number: 18
    title: Nothing fills in the APIServices' caBundle
    caughtBy: K-CON-1
    says: 'through the aggregator failed.*x509'
    edits:
      - file: operand/apiservices.yaml
        old: &injectedBeta1 "  annotations:\n    cert-manager.io/inject-ca-from: openshift-kueue-operator/kueue-visibility-server-cert\nspec:\n  group: visibility.kueue.x-k8s.io\n  version: v1beta1\n"
        new: "spec:\n  group: visibility.kueue.x-k8s.io\n  version: v1beta1\n"
      - file: operand/apiservices.yaml
        old: &injectedBeta2 "  annotations:\n    cert-manager.io/inject-ca-from: openshift-kueue-operator/kueue-visibility-server-cert\nspec:\n  group: visibility.kueue.x-k8s.io\n  version: v1beta2\n"
        new: "spec:\n  group: visibility.kueue.x-k8s.io\n  version: v1beta2\n"
    # The bundle that was injected would stay.
    deleteOnInjection: &apiServices
      - &beta1 {apiVersion: apiregistration.k8s.io/v1, kind: APIService, name: v1beta1.visibility.kueue.x-k8s.io}
      - &beta2 {apiVersion: apiregistration.k8s.io/v1, kind: APIService, name: v1beta2.visibility.kueue.x-k8s.io}
    signs:
      - {of: *beta1, has: &availableWithNoBundle '"spec":\{"group".*"status":"True"'}
      - {of: *beta2, has: *availableWithNoBundle}

  - number: 19
    title: The APIServices trust any certificate
    caughtBy: K-OBJ-6
    says: 'insecureSkipTLSVerify of the APIService \S+ is true'
    edits:
      - {file: operand/apiservices.yaml, old: *injectedBeta1, new: "spec:\n  insecureSkipTLSVerify: true\n  group: visibility.kueue.x-k8s.io\n  version: v1beta1\n"}
      - {file: operand/apiservices.yaml, old: *injectedBeta2, new: "spec:\n  insecureSkipTLSVerify: true\n  group: visibility.kueue.x-k8s.io\n  version: v1beta2\n"}
    deleteOnInjection: *apiServices
    signs:
      - {of: *beta1, has: insecureSkipTLSVerify}
      - {of: *beta2, has: insecureSkipTLSVerify}

  - number: 20
    title: The visibility certificate is mounted so that it is never refreshed
    caughtBy: K-TLS-4
    says: 'renewed certificate is served.* 8082/TCP has the certificate .*, while .*kueue-visibility-server-cert has'
    edits:
      - file: operand/manager.yaml
        old: "mountPath: /visibility, readOnly: true}"
        new: "mountPath: /visibility/tls.crt, subPath: tls.crt}\n            - {name: visibility-cert, mountPath: /visibility/tls.key, subPath: tls.key}"
    signs:
      - of: &manager {apiVersion: apps/v1, kind: Deployment, namespace: openshift-kueue-operator, name: kueue-controller-manager}
        has: subPath
    settles: true

  - number: 20
    title: The metrics' certificate is never refreshed, and the manager rolls for a new certificate of the webhook
    caughtBy: K-TLS-4
    says: 'renewed certificate is served.* 8443/TCP has the certificate .*, while .*metrics-server-cert has'
    edits:
      - file: operand/manager.yaml
        old: "mountPath: /etc/kueue/metrics/certs, readOnly: true}"
        new: |-
          mountPath: /etc/kueue/metrics/certs/tls.crt, subPath: tls.crt}
                      - {name: metrics-cert, mountPath: /etc/kueue/metrics/certs/tls.key, subPath: tls.key}
      - file: internal/controller/install.go
        old: "if err := r.applier.apply(ctx, manager.ConfigMap); err != nil {"
        new: |-
          secret := metadataOf(secretKind)
          if err := r.cache.Get(ctx, client.ObjectKey{Namespace: manifests.Namespace, Name: "kueue-webhook-server-cert"}, secret); err != nil {
            return err
          }
          template := manager.Deployment.Object["spec"].(map[string]any)["template"].(map[string]any)
          template["metadata"].(map[string]any)["annotations"].(map[string]any)["certificate"] = secret.ResourceVersion
          if err := r.applier.apply(ctx, manager.ConfigMap); err != nil {
    signs: [{of: *manager, has: subPath}]
    settles: true

  - number: 21
    title: The owner references name another API group
    caughtBy: K-OBJ-1
    says: 'has the owners \["operator.openshift.io/v1 Kueue/cluster"\], expected kueue.openshift.io/v1'
    edits:
      - {file: operand/owner.yaml, old: kueue.openshift.io/v1, new: operator.openshift.io/v1}
    signs: [{of: *policies, has: operator.openshift.io/v1}]

  - number: 22
    title: The status never counts the ready replicas
    caughtBy: K-CON-2
    says: 'status.readyReplicas of Kueue/cluster is 0, expected 2'
    edits:
      - {file: internal/controller/reconciler.go, old: ", ReadyReplicas: seen.readyReplicas()}", new: "}"}
    signs: [{of: {apiVersion: kueue.openshift.io/v1, kind: Kueue, name: cluster}, has: '"readyReplicas":0'}]

  - number: 23
    title: With no replica ready, Available is True
    caughtBy: K-CON-3
    says: 'with no replica ready, .*Available True'
    edits:
      - {file: internal/controller/conditions.go, old: "if state.ReadyReplicas < wanted {", new: "if 0 < state.ReadyReplicas && state.ReadyReplicas < wanted {"}

  - number: 24
    title: The status is silent about a missing cert-manager
    caughtBy: K-CON-4
    says: 'expected False/MissingDependency'
    edits:
      - {file: internal/controller/install.go, old: "\tseen.certManagerMissing = !hasCertManager\n", new: ""}

  - number: 25
    title: The Old TLS profile is passed on to a manager that cannot start with it
    caughtBy: K-CON-5
    says: the manager did not keep running
    edits:
      - {file: operand/tls-profiles.yaml, old: "Modern:\n", new: "Old:\n  minVersion: VersionTLS10\nModern:\n"}

  - number: 26
    title: The manager's template holds the time, so it keeps rolling
    caughtBy: K-CON-6
    says: 'the manager rolled from revision|though nothing had changed, and so may roll'
    edits:
      - {file: internal/manifests/manager.go, old: "\t\"fmt\"\n", new: "\t\"fmt\"\n\t\"time\"\n"}
      - {file: internal/manifests/manager.go, old: '"%x", sha256.Sum256(text))', new: '"%x at %d", sha256.Sum256(text), time.Now().Unix()/30)'}
    signs: [{of: *manager, has: 'configuration-hash":"\w+ at '}]

  - number: 27
    title: An edited policy stays as it is
    caughtBy: K-LIF-2
    says: 'the operator restores the policies(?s:.*)also allows'
    edits:
      - file: internal/controller/applier.go
        old: "\twatched := slices.Contains("
        new: "\tif id.kind.Kind == \"NetworkPolicy\" && a.cache.Get(ctx, id.key, metadataOf(id.kind)) == nil {\n\t\treturn true, nil\n\t}\n\twatched := slices.Contains("

  - number: 27
    title: One policy is not watched, and comes back only with another
    caughtBy: K-LIF-2
    spec: restores deleted
    says: 'restores kueue-deny-all when only that is deleted'
    edits: &unwatchedPolicy
      - {file: internal/controller/reconciler.go, old: "resyncPeriod = 30 * time.Second", new: "resyncPeriod = time.Hour"}
      - file: internal/controller/register.go
        old: "WatchesMetadata(metadataOf(kind), toSingleton)"
        new: |-
          WatchesMetadata(metadataOf(kind), toSingleton,
            builder.WithPredicates(predicate.NewPredicateFuncs(func(o client.Object) bool { return o.GetName() != "kueue-deny-all" })))

  - number: 27
    title: One policy is not watched, and is narrowed again only with another
    caughtBy: K-LIF-2
    spec: restores widened
    says: 'restores kueue-deny-all when only that is widened'
    edits: *unwatchedPolicy

  - number: 28
    title: Uninstalling forgets the ConfigMap
    caughtBy: K-LIF-4
    says: the ConfigMap kueue-manager-config is still there
    edits:
      - {file: internal/controller/uninstall.go, old: "{manager.ConfigMap}", new: "{}"}

  - number: 29
    title: The APIServices have no owner, and uninstalling forgets them
    caughtBy: K-LIF-4
    says: 'the APIService \S+ is still there'
    edits:
      - {file: internal/controller/uninstall.go, old: " source.APIServices,", new: ""}
      - {file: internal/controller/install.go, old: " source.APIServices,", new: ""}
      - {file: internal/controller/install.go, old: "apply(ctx, manager.ConfigMap)", new: "apply(ctx, append([]*manifests.Object{manager.ConfigMap}, source.APIServices...)...)"}
    signs:
      - {of: *beta1, lacks: ownerReferences}
      - {of: *beta2, lacks: ownerReferences}

  - number: 43
    title: Anyone may list a ClusterQueue's pending workloads
    caughtBy: K-NET-11
    says: '8082/TCP answers 200, and must refuse, when a client with no token'
    edits:
      - file: operand/rbac.yaml
        old: "apiVersion: v1\nkind: ServiceAccount\n"
        new: |
          apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: kueue-pending-viewer}
          rules: [{apiGroups: [visibility.kueue.x-k8s.io], resources: [clusterqueues/pendingworkloads], verbs: [get]}]
          ---
          apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRoleBinding
          metadata: {name: kueue-pending-viewer}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue-pending-viewer}
          subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:unauthenticated"}]
          ---
          apiVersion: v1
          kind: ServiceAccount
    deleteOnRemoval:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: kueue-pending-viewer}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: kueue-pending-viewer}
    signs: [{of: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding}, has: kueue-pending-viewer}]

  - number: 44
    title: A cipher of a Custom profile is given another suite's name
    caughtBy: K-TLS-6
    says: 'tls.cipherSuites is .*TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA.*, expected'
    edits:
      - {file: operand/cipher-names.yaml, old: "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA\n", new: "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA\n"}

  - number: 44
    title: The profile is read again only when its type changes
    caughtBy: K-TLS-6
    says: 'the known ones of the new suites'
    edits:
      - file: internal/controller/tls.go
        old: "\treturn apiServer.Spec.Profile, nil\n}"
        new: |-
          if apiServer.Spec.Profile.Type != lastProfile.Type {
            lastProfile = apiServer.Spec.Profile
          }
          return lastProfile, nil
          }

          var lastProfile manifests.TLSProfile

  - number: 45
    title: Uninstalling forgets the certificates' Secrets
    caughtBy: K-LIF-5
    says: the Secret kueue-webhook-server-cert is still there
    edits:
      - {file: internal/controller/uninstall.go, old: " secrets, source.Certificates,", new: " secrets[:0], source.Certificates,"}
