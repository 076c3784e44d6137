{{- /*
The files are the output of `cozyschema crds`, without and with --cozystack. They are not in crds/, because Helm never
upgrades that folder and would write over a CRD that Cozystack owns.
*/}}
{{- if .Values.installCRDs }}
{{- $file := ternary "files/cozystack-crds.yaml" "files/crds.yaml" .Values.cozystack }}
{{- range .Files.Get $file | trimPrefix "---\n" | splitList "\n---\n" }}
{{- $crd := fromYaml . }}
{{- $present := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $owner := dig "metadata" "annotations" dict $present }}
{{- $isOurs := and (eq (get $owner "meta.helm.sh/release-name") $.Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") $.Release.Namespace) }}
{{- if or (not $present) $isOurs }}
{{- /* Deleting a CRD would delete every definition, and the revisions that a rollback needs. */}}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
