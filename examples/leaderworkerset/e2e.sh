#!/bin/sh
# A small e2e test of LeaderWorkerSet. The leader runs etcd, and each worker a proxy that is ready only once it has read from the leader.
set -eu

# The cluster has the image of its own etcd.
image=$(kubectl get pods --namespace kube-system --selector component=etcd --output 'jsonpath={.items[0].spec.containers[0].image}')

set=$(kubectl create --output name --filename - <<END
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {generateName: example-, namespace: default}
spec:
  startupPolicy: LeaderReady
  leaderWorkerTemplate:
    size: 3
    leaderTemplate:
      spec:
        volumes: [{name: data, emptyDir: {}}]
        containers:
          - name: leader
            image: "$image"
            command: [etcd, --data-dir=/data/etcd, "--listen-client-urls=http://0.0.0.0:2379", "--advertise-client-urls=http://0.0.0.0:2379"]
            volumeMounts: [{name: data, mountPath: /data}]
            readinessProbe: {httpGet: {path: /health, port: 2379}, periodSeconds: 2, timeoutSeconds: 5}
    workerTemplate:
      spec:
        containers:
          - name: worker
            image: "$image"
            command: [etcd, grpc-proxy, start, "--endpoints=\$(LWS_LEADER_ADDRESS):2379", "--listen-addr=0.0.0.0:23790"]
            readinessProbe: {httpGet: {path: /health, port: 23790}, periodSeconds: 2, timeoutSeconds: 5}
END
)
trap 'kubectl delete --namespace default --cascade=foreground "$set"' EXIT
kubectl wait --namespace default --for condition=Available --timeout 3m "$set"
