# A host-networked API server matches no pod selector. This admits it, and changes nothing between pods.
apiVersion: v1
kind: Namespace
metadata: {name: openshift-kueue-operator}
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: wireproof-api-server-bridge, namespace: openshift-kueue-operator}
spec:
  endpointSelector:
    matchLabels: {control-plane: controller-manager}
  enableDefaultDeny: {ingress: false, egress: false}
  ingress:
    - fromEntities: [kube-apiserver, remote-node]
      toPorts:
        - ports:
            - {port: "8082", protocol: TCP}
            - {port: "9443", protocol: TCP}
