apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: selfsigned
  namespace: openshift-kueue-operator
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook-cert
  namespace: openshift-kueue-operator
spec:
  secretName: kueue-webhook-server-cert
  issuerRef: {kind: Issuer, name: selfsigned}
  commonName: kueue-webhook
  dnsNames:
    - kueue-webhook-service.openshift-kueue-operator.svc
    - kueue-webhook-service.openshift-kueue-operator.svc.cluster.local
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kueue-visibility-server-cert
  namespace: openshift-kueue-operator
spec:
  secretName: kueue-visibility-server-cert
  issuerRef: {kind: Issuer, name: selfsigned}
  commonName: kueue-visibility-server
  dnsNames:
    - kueue-visibility-server.openshift-kueue-operator.svc
    - kueue-visibility-server.openshift-kueue-operator.svc.cluster.local
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: metrics-certs
  namespace: openshift-kueue-operator
spec:
  secretName: metrics-server-cert
  issuerRef: {kind: Issuer, name: selfsigned}
  commonName: kueue-metrics
  dnsNames:
    - kueue-controller-manager-metrics-service.openshift-kueue-operator.svc
    - kueue-controller-manager-metrics-service.openshift-kueue-operator.svc.cluster.local
