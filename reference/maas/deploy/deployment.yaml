apiVersion: apps/v1
kind: Deployment
metadata:
  name: maas-controller
  namespace: opendatahub
spec:
  replicas: 1
  # There is no leader election, so two versions must never run at once.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: maas-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: maas-controller
        app.kubernetes.io/part-of: models-as-a-service
    spec:
      serviceAccountName: maas-controller
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: localhost/wireproof/maas-controller
          imagePullPolicy: IfNotPresent
          command: [/maas-controller]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
