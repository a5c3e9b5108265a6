# From this folder, with your registry under `images`:
#
#   openssl rand -hex 32 > token && bakeoff init study > campaign.toml
#   kubectl apply --server-side -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - coordinator.yaml
  - workers.yaml

images:
  - name: bakeoff
    newName: registry.example.com/bakeoff
    newTag: 0.1.0

labels:
  - pairs:
      app.kubernetes.io/name: bakeoff
    includeTemplates: true

secretGenerator:
  - name: bakeoff-token
    files: [token]

configMapGenerator:
  - name: bakeoff-campaign
    # List small data files here too. A ConfigMap holds 1 MiB, but without --server-side, kubectl
    # also copies it into an annotation, which holds 256 KiB.
    files: [campaign.toml]
