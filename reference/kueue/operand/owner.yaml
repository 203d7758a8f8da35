# The owner of everything but the ConfigMap and the CRDs. The operator adds the UID.
apiVersion: kueue.openshift.io/v1
kind: Kueue
name: cluster
