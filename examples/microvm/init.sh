#!/bin/sh
# The guest's first process. It runs the job, leaves the output drive clean, and ends the machine.
set -eu
trap 'reboot -f' EXIT

mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
for module in /modules/*; do
    [ ! -e "$module" ] || insmod "$module"
done
mount -t ext4 -o ro "$(findfs LABEL=inputs)" /inputs
mount -t ext4 "$(findfs LABEL=outputs)" /drive

# The folder gets the name that Lazaret looks for only if the job succeeds.
mkdir /drive/unfinished
chown job /drive/unfinished
mount -o bind /drive/unfinished /outputs
status=0
su job -c 'sh /inputs/job' || status=$?
echo "The job exited with $status."

kill -KILL -1 || true
until umount /outputs; do sleep 0.1; done
[ $status != 0 ] || mv /drive/unfinished /drive/outputs
umount /drive
