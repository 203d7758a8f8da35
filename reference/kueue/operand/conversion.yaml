# Laid over each CRD to which Kueue's kustomization gives a conversion webhook.
metadata:
  annotations:
    cert-manager.io/inject-ca-from: openshift-kueue-operator/webhook-cert
spec:
  conversion:
    webhook:
      clientConfig:
        service: {namespace: openshift-kueue-operator, name: kueue-webhook-service, port: 443}
