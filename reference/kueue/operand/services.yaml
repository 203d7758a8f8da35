apiVersion: v1
kind: Service
metadata:
  name: kueue-webhook-service
  namespace: openshift-kueue-operator
  labels:
    app.kubernetes.io/name: kueue
    app.kubernetes.io/component: webhook-service
    control-plane: controller-manager
spec:
  selector:
    control-plane: controller-manager
  ports:
    - {protocol: TCP, port: 443, targetPort: 9443}
---
apiVersion: v1
kind: Service
metadata:
  name: kueue-visibility-server
  namespace: openshift-kueue-operator
  labels:
    app.kubernetes.io/name: kueue
    app.kubernetes.io/component: visibility-service
    control-plane: controller-manager
spec:
  selector:
    control-plane: controller-manager
  ports:
    - {name: https, protocol: TCP, port: 443, targetPort: 8082}
---
apiVersion: v1
kind: Service
metadata:
  name: kueue-controller-manager-metrics-service
  namespace: openshift-kueue-operator
  labels:
    app.kubernetes.io/name: kueue
    app.kubernetes.io/component: metrics-service
    control-plane: controller-manager
spec:
  selector:
    control-plane: controller-manager
  ports:
    - {name: https, protocol: TCP, port: 8443, targetPort: 8443}
