#!/bin/sh
# Makes inputs.ext4, with the inputs and the code, and an empty outputs.ext4, in a folder.
#
#     make-drives.sh INPUTS-FOLDER CODE-FILE FOLDER
set -eu
inputs=${1:?the folder of inputs} code=${2:?the file of code} to=${3:?the folder for the drives}
PATH=$PATH:/usr/sbin:/sbin
umask 077
private=$(mktemp -d "$to/tree.XXXXXX")
trap 'rm -rf "$private"' EXIT

cp -R "$inputs" "$private/tree"
cp "$code" "$private/tree/job"
chmod -R a+rX "$private/tree"
size=$(($(du -sm --apparent-size "$private/tree" | cut -f1) * 5 / 4 + 16))
mke2fs -qF -t ext4 -L inputs -O ^has_journal -d "$private/tree" "$to/inputs.ext4" "${size}M" >&2
mke2fs -qF -t ext4 -L outputs "$to/outputs.ext4" "${OUTPUTS_SIZE:-256M}" >&2
