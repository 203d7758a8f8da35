# It has one of each thing that gives a requirement.
version: 1
name: shop
parties:
  web: {deployment: shop/web, restricted: true}
  client: {standIn: {namespace: street}}
allow:
  orders: {from: [client], to: [web], ports: [8443/TCP]}
policies:
  shop/deny-all: {podSelector: {}, policyTypes: [Ingress]}
certificates:
  web: {party: web, port: 8443/TCP, secret: shop/web, service: shop/web}
conditions:
  - {apiVersion: apps/v1, kind: Deployment, name: shop/web, type: Available, status: "True"}
