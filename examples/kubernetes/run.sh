#!/bin/sh
# Starts pod.yaml for a task, hands it the inputs and the code, and prints the pod's name.
#
#     run.sh TASK INPUTS-FOLDER CODE-FILE
#
# The files go straight into the pod. A ConfigMap or a Secret would leave a copy in etcd.
set -eu
task=${1:?the task} inputs=${2:?the folder of inputs} code=${3:?the file of code}

pod=$(sed "s/: TASK}/: $task}/" "$(dirname "$0")/pod.yaml" |
    kubectl create --filename - --output 'jsonpath={.metadata.name}')
kubectl wait --namespace lazaret-jobs "pod/$pod" --timeout 5m \
    --for 'jsonpath={.status.initContainerStatuses[0].state.running.startedAt}' >&2

hand_in() {
    kubectl exec --namespace lazaret-jobs "$pod" --container inputs --stdin -- sh -c "$1"
}
for file in "$inputs"/*.csv; do
    [ ! -e "$file" ] || hand_in "cat >'/inputs/$(basename "$file")'" <"$file"
done
hand_in 'cat >/code/job' <"$code"
# The container ends as soon as it sees this, so the command may not be heard to end.
hand_in 'touch /code/ready' </dev/null || true
echo "$pod"
