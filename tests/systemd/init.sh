#!/bin/busybox sh
# shellcheck shell=sh
# The guest's first process: mounts the root, lays the installation over it, and becomes systemd.
set -e
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
for name in virtio_ring virtio virtio_mmio virtio_blk; do
    find /modules -name "$name.ko*" -exec insmod {} \;
done
mount -t ext4 /dev/vda /root
cp -R /files/. /root
exec switch_root /root /lib/systemd/systemd
