#!/bin/sh
# Runs one job in a QEMU microVM that has two drives and no network card, and then moves its output
# drive to where an `ext4` backend finds it. The guest's console, which may show rows, is stderr.
#
#     run.sh KERNEL INITRD INPUTS-FOLDER CODE-FILE BACKEND-PATH/TASK.ext4
set -eu
kernel=${1:?the kernel} initrd=${2:?the initrd} drive=${5:?the path for the output drive}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$(dirname "$0")/make-drives.sh" "$3" "$4" "$work"

# Without KVM the guest cannot measure its clock, and may hang trying.
machine='-accel tcg' clock='tsc_early_khz=2000000 tsc=reliable'
if [ "${ACCEL:-kvm}" = kvm ] && [ -w /dev/kvm ]; then
    machine='-accel kvm -cpu host' clock=
fi

# shellcheck disable=SC2086
timeout "${SECONDS_ALLOWED:-600}" qemu-system-x86_64 -M microvm $machine -m 256M \
    -nodefaults -no-user-config -nic none -display none -serial stdio -no-reboot \
    -sandbox on,obsolete=deny,elevateprivileges=deny,spawn=deny \
    -kernel "$kernel" -initrd "$initrd" -append "console=ttyS0 quiet reboot=t panic=-1 $clock" \
    -drive "id=inputs,file=$work/inputs.ext4,format=raw,if=none,readonly=on" \
    -device virtio-blk-device,drive=inputs \
    -drive "id=outputs,file=$work/outputs.ext4,format=raw,if=none" \
    -device virtio-blk-device,drive=outputs </dev/null >&2

# It has its name only once it is whole. The folder's owner and mode decide who may read it.
part=$(dirname "$drive")/.$(basename "$drive")
chmod 644 "$work/outputs.ext4"
mv "$work/outputs.ext4" "$part"
mv "$part" "$drive"
