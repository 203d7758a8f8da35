# The operator adds the image and a hash of the configuration.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kueue-controller-manager
  namespace: openshift-kueue-operator
  labels:
    app.kubernetes.io/name: kueue
    app.kubernetes.io/component: controller
    control-plane: controller-manager
spec:
  replicas: 2
  selector:
    matchLabels:
      control-plane: controller-manager
  # Without a surge, the last new pod starts as the last old one gives up the lease, and takes it at once.
  # A pod that was already running would try again only after the retry period of 26 s or more.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kueue
        app.openshift.io/name: kueue
        control-plane: controller-manager
    spec:
      serviceAccountName: kueue-controller-manager
      terminationGracePeriodSeconds: 10
      # Cordoned nodes still count, so the managers stay apart when the workers come back one by one.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels:
              control-plane: controller-manager
          matchLabelKeys: [pod-template-hash]
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          imagePullPolicy: IfNotPresent
          command: [/manager]
          args: [--config=/etc/kueue/config/controller_manager_config.yaml]
          ports:
            - {name: metrics, protocol: TCP, containerPort: 8443}
            - {name: visibility, protocol: TCP, containerPort: 8082}
            - {name: webhook-server, protocol: TCP, containerPort: 9443}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 10
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Kueue fixes the certificates' paths and reloads all three. A subPath would never be refreshed.
          volumeMounts:
            - {name: config, mountPath: /etc/kueue/config, readOnly: true}
            - {name: metrics-cert, mountPath: /etc/kueue/metrics/certs, readOnly: true}
            - {name: visibility-cert, mountPath: /visibility, readOnly: true}
            - {name: webhook-cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - name: config
          configMap: {name: kueue-manager-config}
        - name: metrics-cert
          secret: {secretName: metrics-server-cert}
        - name: visibility-cert
          secret: {secretName: kueue-visibility-server-cert}
        - name: webhook-cert
          secret: {secretName: kueue-webhook-server-cert}
