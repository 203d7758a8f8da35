apiVersion: v1
kind: Namespace
metadata: {name: greeter}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: greeter, namespace: greeter}
spec:
  selector:
    matchLabels: {app: greeter}
  template:
    metadata:
      labels: {app: greeter}
    spec:
      containers:
        - name: greeter
          image: set-by-wireproof
          command: [/greeter]
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9090}
