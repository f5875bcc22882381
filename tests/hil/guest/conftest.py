"""A QEMU guest with Debian's kernel and no network. It sees this Python and this checkout, read-only."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = Path("/opt/drowsebench-guest")  # where .ci/install-guest-tools unpacks it
BUSYBOX = Path("/bin/busybox")
INIT = """#!/busybox sh
/busybox mkdir -p /bin /dev /proc /sys /tmp /usr /lib64
/busybox --install -s /bin
export PATH={python}:/bin HOME=/tmp PYTHONDONTWRITEBYTECODE=1
mount -t devtmpfs dev /dev; mount -t proc proc /proc; mount -t sysfs sys /sys
mkdir /dev/shm /dev/pts; mount -t devpts pts /dev/pts; chmod 1777 /tmp /dev/shm
echo /bin/modprobe >/proc/sys/kernel/modprobe; modprobe -a virtio_pci 9pnet_virtio 9p
share() {{ mkdir -p "$2"; mount -t 9p -o "trans=virtio,msize=512000,cache=$3" "$1" "$2"; }}
{shares}
share work /work-folder mmap
ln -s /usr/lib/x86_64-linux-gnu /lib/; ln -s /usr/lib64/* /lib64/
cd /work-folder && sh -x script >log 2>&1
sync; poweroff -f
"""


@pytest.fixture(scope="session")
def boot(root, needs):
    def boot(folder, script, timeout_s=600):
        """Runs a shell script as root, with `folder` as its working folder. Returns all that the guest printed."""
        needs("qemu-system-x86_64", BUSYBOX, KERNEL / "vmlinuz")
        wanted = {Path(each).resolve() for each in ("/usr", sys.base_prefix, sys.prefix, root)}
        shared = sorted(path for path in wanted if not wanted & set(path.parents))
        shares = "\n".join(f"share share{index} '{path}' loose" for index, path in enumerate(shared))
        (folder / "script").write_text(script)
        initrd = _initrd(folder / "initrd", INIT.format(python=Path(sys.executable).parent, shares=shares))
        command = ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "1536", "-nic", "none"]
        command += ["-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"]
        command += ["-kernel", KERNEL / "vmlinuz", "-initrd", initrd]
        command += ["-append", "console=ttyS0 quiet panic=-1 mitigations=off"]
        command += ["-virtfs", f"local,path={folder},mount_tag=work,security_model=none"]
        for index, path in enumerate(shared):
            command += ["-virtfs", f"local,path={path},mount_tag=share{index},security_model=none,readonly=on"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout_s)
        assert (folder / "log").is_file(), done.stdout + done.stderr
        return done.stdout + (folder / "log").read_text()

    return boot


def _initrd(tree, init):
    shutil.copytree(KERNEL / "lib", tree / "lib")
    shutil.copy(BUSYBOX, tree)
    (tree / "init").write_text(init)
    (tree / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    archive = tree.with_suffix(".cpio")
    with archive.open("wb") as file:
        subprocess.run([BUSYBOX, "cpio", "-o", "-H", "newc"], input=names.encode(), stdout=file, cwd=tree, check=True)
    shutil.rmtree(tree)
    return archive
