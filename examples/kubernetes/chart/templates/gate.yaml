{{- if and .Values.apply .Values.admissionPolicy }}
{{- $api := "admissionregistration.k8s.io/v1" }}
{{- if not (.Capabilities.APIVersions.Has (print $api "/MutatingAdmissionPolicy")) }}
{{- $api = "admissionregistration.k8s.io/v1beta1" }}
{{- end }}
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
metadata: {name: rackfit-gate}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector: # The controller must not wait for itself.
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ .Release.Namespace | quote }}]}
    objectSelector:
      matchExpressions:
        - {key: rackfit/managed, operator: NotIn, values: ["false"]}
  matchConditions:
    - name: has-no-node
      expression: object.spec.?nodeName.orValue("") == ""
    - name: is-no-daemon
      expression: '!object.metadata.?ownerReferences.orValue([]).exists(it, it.kind == "DaemonSet")'
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{spec: Object.spec{
            schedulingGates: [Object.spec.schedulingGates{name: "rackfit/placement"}]}}
{{- range list "object" "namespace" }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
metadata: {name: rackfit-gate-by-{{ . }}}
spec:
  policyName: rackfit-gate
  matchResources:
    {{ . }}Selector:
      matchLabels: {rackfit/managed: "true"}
{{- end }}
{{- end }}
