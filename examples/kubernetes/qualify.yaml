# What `lazaret qualify` needs beside namespace.yaml. It may be deleted between qualifications.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: lazaret-qualify, namespace: lazaret-jobs}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lazaret-qualify, namespace: lazaret-jobs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lazaret-qualify}
subjects: [{kind: ServiceAccount, name: lazaret, namespace: lazaret-jobs}]
