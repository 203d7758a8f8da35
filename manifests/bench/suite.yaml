onKind: [bench/deny-all.yaml]
