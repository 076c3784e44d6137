# The benchmark adds the versions from api/.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: databases.bench.example.org }
spec:
  group: bench.example.org
  scope: Namespaced
  names: { kind: Database, plural: databases }
