apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kueues.kueue.openshift.io
spec:
  group: kueue.openshift.io
  scope: Cluster
  names: {kind: Kueue, listKind: KueueList, plural: kueues, singular: kueue}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The cluster's one installation of Kueue.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name == 'cluster'
              message: Kueue is a singleton, so its name must be 'cluster'
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [config]
              properties:
                managementState: {type: string, enum: [Managed], default: Managed}
                config:
                  type: object
                  required: [integrations]
                  properties:
                    integrations:
                      type: object
                      required: [frameworks]
                      properties:
                        frameworks:
                          description: The kinds of job that Kueue queues.
                          type: array
                          minItems: 1
                          x-kubernetes-list-type: set
                          items:
                            type: string
                            enum:
                              - AppWrapper
                              - BatchJob
                              - Deployment
                              - JaxJob
                              - JobSet
                              - LeaderWorkerSet
                              - MPIJob
                              - PaddleJob
                              - Pod
                              - PyTorchJob
                              - RayCluster
                              - RayJob
                              - RayService
                              - StatefulSet
                              - TFJob
                              - TrainJob
                              - XGBoostJob
            status:
              type: object
              properties:
                readyReplicas: {type: integer, format: int32}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
