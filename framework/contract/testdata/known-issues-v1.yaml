version: 1
known:
  - {id: SHOP-1, reason: the port moves in the next release}
overrides:
  - {contract: shop, entry: names.queue, value: other, reason: renamed}
  - {contract: shop, entry: unjudged.nodes, remove: true, reason: no load balancer here}
