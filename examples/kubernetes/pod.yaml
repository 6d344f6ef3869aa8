# One job. run.sh puts the task's id in place of TASK. The three containers run one after another.
apiVersion: v1
kind: Pod
metadata:
  generateName: job-
  namespace: lazaret-jobs
  labels: {lazaret.task: TASK}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  activeDeadlineSeconds: 3600
  securityContext:
    runAsNonRoot: true
    runAsUser: 65534
    runAsGroup: 65534
    seccompProfile: {type: RuntimeDefault}
  initContainers:
    - name: inputs # waits while the inputs and the code are handed in
      image: busybox:1.37
      command: [sh, -c, "until [ -e /code/ready ]; do sleep 0.2; done"]
      securityContext: &confined
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: inputs, mountPath: /inputs}
        - {name: code, mountPath: /code}
    - name: job # give it the image and the command that your code needs
      image: busybox:1.37
      command: [sh, /code/job]
      securityContext: *confined
      resources:
        limits: {cpu: "1", memory: 512Mi}
        requests: {cpu: 50m, memory: 64Mi}
      volumeMounts:
        - {name: inputs, mountPath: /inputs, readOnly: true}
        - {name: code, mountPath: /code, readOnly: true}
        - {name: outputs, mountPath: /outputs}
  containers:
    - name: collector # Lazaret runs tar in it
      image: busybox:1.37
      command: [sleep, "3600"]
      securityContext: *confined
      volumeMounts:
        - {name: outputs, mountPath: /outputs, readOnly: true}
  volumes:
    - {name: inputs, emptyDir: {}}
    - {name: code, emptyDir: {}}
    - {name: outputs, emptyDir: {sizeLimit: 1Gi}}
