#!/bin/sh
# Writes the guest's root to stdout: a static BusyBox, init.sh, and the kernel's drivers for a drive.
#
#     make-initrd.sh /lib/modules/VERSION > initrd
#
# Add whatever else your jobs need, such as Python.
set -eu
modules=${1:?the folder of the modules of the guest kernel}
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

umask 022
chmod 755 "$root"
for folder in bin dev drive etc inputs modules outputs proc sys; do
    mkdir "$root/$folder"
done
cp /bin/busybox "$root/bin"
for applet in $(/bin/busybox --list); do
    [ "$applet" = busybox ] || ln -s busybox "$root/bin/$applet"
done
install -m 755 "$(dirname "$0")/init.sh" "$root/init"
echo 'job:x:1000:1000::/:/bin/sh' >"$root/etc/passwd"

# In the order in which they load. One that is built into the kernel is not there.
order=0
for name in virtio_ring virtio virtio_mmio virtio_blk; do
    order=$((order + 1))
    find "$modules" -name "$name.ko" -exec cat {} \; -o -name "$name.ko.xz" \
        -exec /bin/busybox xzcat {} \; >"$root/modules/$order"
    [ -s "$root/modules/$order" ] || rm "$root/modules/$order"
done
cd "$root"
find . | /bin/busybox cpio -o -H newc -R 0:0
