# The namespace that jobs run in, and what Lazaret may do there. Keep nothing else in it.
apiVersion: v1
kind: Namespace
metadata:
  name: lazaret-jobs
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# No pod here may send or receive anything.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: lazaret-jobs}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# Except the two that `lazaret qualify` sets beside its probe, and they only within the namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: controls, namespace: lazaret-jobs}
spec:
  podSelector:
    matchLabels: {lazaret.control: qualification}
  policyTypes: [Ingress, Egress]
  ingress: [from: [podSelector: {}]]
  egress: [to: [podSelector: {}]]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: lazaret, namespace: lazaret-jobs}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: lazaret-pull, namespace: lazaret-jobs}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, delete]}
  # A WebSocket starts with a GET. From Kubernetes 1.35 on it needs `create` as well.
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lazaret-pull, namespace: lazaret-jobs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lazaret-pull}
subjects: [{kind: ServiceAccount, name: lazaret, namespace: lazaret-jobs}]
