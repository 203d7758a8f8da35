version: 2
known:
  - {id: C-NET-2, reason: until the next release, accepts: {from: [teams], to: [web], ports: [8100-8199], policy: shop/debug}}
  - {id: C-NET-2, reason: the collector has its own policy, accepts: {from: [logs], to: [web], ports: [22], inconclusive: true}}
  - {id: C-CON-1, reason: it lags, accepts: {says: has no condition Ready}}
overrides:
  - {contract: shop, entry: classes.office, reason: we moved, value: {cidr: 198.51.100.0/24}}
