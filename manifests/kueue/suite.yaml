onKind: [kueue/bridge.yaml]
bridge: >-
  The CiliumNetworkPolicy wireproof-api-server-bridge admits the nodes to the managers' 8082 and 9443, because the
  specified policies drop a host-networked API server on Cilium. The checks in which the API server calls a manager pass
  because of this bridge, and are no evidence for a policy.
withKubeRouter:
  onKind: kueue/bridge-standard.yaml
  bridge: >-
    The NetworkPolicy wireproof-api-server-bridge admits the nodes' addresses to the managers' 8082 and 9443, because the
    specified policies reject a host-networked API server on kube-router. It also isolates the managers for ingress.
    The checks in which the API server calls a manager pass because of this bridge, and are no evidence for a policy.
imitations:
  - The pods of openshift-kube-apiserver and of the monitoring namespaces run a test program of wireproof's, under those identities.
reference:
  program: {name: kueue-operator, module: reference, package: ./kueue, sources: [kueue]}
  manifests: reference/kueue/deploy
  files:
    /operand: reference/kueue/operand
  upstream:
    /upstream: {pinnedBy: scripts/modules/kueue, module: sigs.k8s.io/kueue, path: config/components}
operand:
  version: Kueue v0.17.8
  image: registry.k8s.io/kueue/kueue:v0.17.8
  program: {name: kueue, module: scripts/modules/kueue, package: ., sources: [.]}
  imitation: >-
    Kueue's manager is an imitation, a main of wireproof's own over the packages of Kueue v0.17.8. It leaves out every integration but
    Deployment, Job, Pod and StatefulSet (TrainJob is only a name that it accepts), provisioning requests, MultiKueue, the controllers of
    topology-aware scheduling, elastic jobs and failure recovery, device class mappings, custom metric labels, internal certificate
    management, client auth plugins, and upstream's log format and dump on SIGUSR2.
  entrypoint: /manager
fixed:
  overrides: kueue/fixed.yaml
  files:
    /operand/policies.yaml: examples/kueue-fixed/any-plugin.yaml
    /operand/plugin/policies.yaml: examples/kueue-fixed/cilium.yaml
