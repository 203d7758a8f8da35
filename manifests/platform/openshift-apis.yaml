# Imitations of the OpenShift APIs that operators look for. They store objects, and nothing acts on them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projects.project.openshift.io
  labels: {wireproof.dev/stand-in: "true"}
spec:
  group: project.openshift.io
  scope: Cluster
  names: {kind: Project, plural: projects}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: apiservers.config.openshift.io
  labels: {wireproof.dev/stand-in: "true"}
spec:
  group: config.openshift.io
  scope: Cluster
  names: {kind: APIServer, plural: apiservers}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: config.openshift.io/v1
kind: APIServer
metadata: {name: cluster}
spec: {}
