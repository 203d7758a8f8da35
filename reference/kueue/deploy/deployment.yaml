apiVersion: apps/v1
kind: Deployment
metadata:
  name: openshift-kueue-operator
  namespace: openshift-kueue-operator
spec:
  replicas: 2
  selector:
    matchLabels:
      name: openshift-kueue-operator
  template:
    metadata:
      labels:
        name: openshift-kueue-operator
        app.openshift.io/name: kueue
        app.openshift.io/component: operator
    spec:
      serviceAccountName: openshift-kueue-operator
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: openshift-kueue-operator
          # The suite sets both images.
          image: kueue-operator
          imagePullPolicy: IfNotPresent
          command: [/kueue-operator]
          env:
            - {name: RELATED_IMAGE_OPERAND_IMAGE, value: kueue}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
