# The API server, on Cilium, where neither a selector nor an ipBlock matches a node.
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: kueue-allow-egress-kube-apiserver, namespace: openshift-kueue-operator}
spec:
  endpointSelector: {matchLabels: {app.openshift.io/name: kueue}}
  egress:
    - toEntities: [kube-apiserver]
      toPorts: [{ports: [{protocol: TCP, port: "6443"}]}]
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: kueue-allow-ingress-kube-apiserver, namespace: openshift-kueue-operator}
spec:
  endpointSelector: {matchLabels: {app.kubernetes.io/name: kueue}}
  ingress:
    # Through a tunnel, the API server's calls arrive as remote-node.
    - fromEntities: [kube-apiserver, remote-node]
      toPorts: [{ports: [{protocol: TCP, port: "8082"}, {protocol: TCP, port: "9443"}]}]
