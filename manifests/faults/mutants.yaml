# The mutants of the Kueue operator's policies. They are written straight to the cluster, while this fault's
# variant runs: it repairs no edit, and its pods can be probed like the sound operator's.
under: 27
# A mutant meets the specs of its own policy first, and the rest only if it survives those.
first:
  kueue-allow-egress-cluster-dns: [K-NET-1 lets DNS reach]
  kueue-allow-egress-kube-apiserver: [K-NET-2]
  kueue-allow-ingress-egress-metrics: [K-NET-3, K-NET-4]
  kueue-allow-ingress-egress-visibility: [K-NET-5]
  kueue-allow-ingress-egress-webhook: [K-NET-6]
  kueue-deny-all: [K-NET-8]
all: [K-NET-1, K-NET-2, K-NET-3, K-NET-4, K-NET-5, K-NET-6, K-NET-7, K-NET-8]
# No connection can tell these from the original. One that is caught is an error.
equivalent:
  kueue-allow-ingress-egress-visibility:
    drop egress rule 0 peer 0: The peer is every pod, and without it the port's name still matches only pods
