onKind: [maas/crds.yaml, maas/surroundings.yaml]
imitations:
  - The CRDs AITenant, MaasTenantConfig, DSCInitialization, EnvoyFilter and PersesDashboard have no schema and no controller.
  - The maas-api pod and the databases run a test program of wireproof's, under those identities.
reference:
  program: {name: maas-controller, module: reference, package: ./maas, sources: [maas]}
  manifests: reference/maas/deploy
