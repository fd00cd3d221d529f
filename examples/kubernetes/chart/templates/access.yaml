apiVersion: v1
kind: ServiceAccount
metadata: {name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rackfit-controller}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [topologies], verbs: [list, watch]}
  - {apiGroups: [scheduler.grove.io], resources: [podgangs], verbs: [list, watch]}
  - apiGroups: [scheduling.k8s.io, scheduling.x-k8s.io, scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims, resourceclaimtemplates]
    verbs: [list, watch]
  {{- if .Values.apply }}
  - {apiGroups: [""], resources: [nodes], verbs: [patch]} # Taints.
  - {apiGroups: [""], resources: [pods], verbs: [patch, delete]} # Gates; gangs that cannot start.
  - {apiGroups: [""], resources: [pods/eviction, events], verbs: [create]}
  - {apiGroups: [batch], resources: [jobs], verbs: [patch]} # Suspending them.
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rackfit-controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rackfit-controller}
subjects:
  - {kind: ServiceAccount, name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [rackfit-controller], verbs: [get]}
  {{- if .Values.apply }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [rackfit-controller], verbs: [update]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [rackfit-controller]
    verbs: [get, update]
  # Kubernetes cannot limit this verb to a name.
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rackfit-controller}
subjects:
  - {kind: ServiceAccount, name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
