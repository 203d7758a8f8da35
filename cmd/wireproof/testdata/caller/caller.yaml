apiVersion: apps/v1
kind: Deployment
metadata: {name: caller, namespace: caller}
spec:
  selector: {matchLabels: {app: caller}}
  template:
    metadata: {labels: {app: caller}}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      dnsConfig: {searches: [office.test]}
      containers:
        - name: caller
          image: caller
          # The last two are Services that are not there.
          args: ["tcp/store.example.test:443", "tcp/Mail.Example.Test.:587", "udp/time.example.test:123", unused.example.test, "tcp/db:5432", "tcp/db.caller:5432"]
