#!/usr/bin/env bash
# sandbox.sh [22.05|24.11] [COMMAND...] runs a command where Slurm's programs, rackfit-controller and
# its Python are on PATH. With no command, it starts a small cluster and a shell. It needs root, or sudo.
#
# 24.11, the default, has blocks and comes from Debian 13's packages. 22.05 is Debian 12's own.
#
# The command gets a network with loopback alone, so it meets no other Slurm and nobody can reach it;
# and process ids and a /run of its own, so that nothing outlives it however it ends.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
# shellcheck source=cmake/setup.sh
source "$here/../../cmake/setup.sh"

packages=(slurmctld slurmd slurm-client)
as_root=()
((EUID == 0)) || as_root=(sudo)

# Debian would start the daemons that it installs, and at each boot.
install_on_host() (
    local daemon new=() policy=/usr/sbin/policy-rc.d
    for daemon in munge slurmctld slurmd slurmdbd; do
        is_installed "$daemon" || new+=("$daemon")
    done
    if ((${#new[@]} > 0)) && [[ ! -e $policy ]]; then
        trap '"${as_root[@]}" rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install /dev/stdin "$policy"
    fi
    install_packages iproute2 "${packages[@]}" slurmdbd mariadb-{server,client}-core
    if ((${#new[@]} > 0)) && [[ -d /run/systemd/system ]]; then
        "${as_root[@]}" systemctl disable --quiet --now "${new[@]}"
    fi
)

# install_in FOLDER makes a small Debian 13 there, from the mirror that this machine uses.
install_in() (
    install_packages iproute2 mmdebstrap debian-archive-keyring
    mkdir -p "$(dirname "$1")"
    exec 9>"$1.lock"
    flock 9
    [[ ! -d $1 ]] || return 0
    echo "Installing Slurm 24.11 in $1"
    local mirror
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    "${as_root[@]}" rm -rf --one-file-system "$1.new"
    "${as_root[@]}" unshare --mount mmdebstrap --quiet --variant=essential \
        --dpkgopt=force-unsafe-io --include="${packages[*]}" trixie "$1.new" ${mirror:+"$mirror"}
    "${as_root[@]}" touch "$1.new/etc/hosts"
    "${as_root[@]}" mv "$1.new" "$1"
)

# use_programs_of FOLDER. The daemons run in that root. The clients only borrow its libraries, so
# that any user can run them, on this machine's files.
use_programs_of() {
    local root=/run/debian name libraries loader
    mkdir "$root"
    mount --bind "$1" "$root"
    mount -o remount,bind,ro "$root"
    for name in proc dev sys run; do mount --rbind "/$name" "$root/$name"; done
    for name in hosts passwd group; do mount --bind "/etc/$name" "$root/etc/$name"; done
    for name in slurmctld slurmd; do
        printf '#!/bin/sh\nPATH=/usr/sbin:/usr/bin exec chroot %s %s "$@"\n' "$root" "$name" \
            >"/run/bin/$name"
    done
    libraries=$(dirname "$root"/usr/lib/*/slurm-wlm)
    loader=$(echo "$libraries"/ld-linux*)
    for name in salloc sbatch scancel scontrol sinfo squeue; do
        printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' \
            "$loader" "$libraries:$libraries/slurm-wlm" "$root/usr/bin/$name" >"/run/bin/$name"
    done
    chmod +x /run/bin/*
}

# inside ROOT ENVIRONMENT COMMAND...
inside() {
    umask 022
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, the C library resolves no name.
    mount -t tmpfs -o mode=755 sandbox /run
    mkdir /run/bin
    mkdir -m 1777 /run/tmp
    local plugins=(/usr/lib/*/slurm-wlm)
    if [[ $1 != / ]]; then
        use_programs_of "$1"
        plugins=(/run/debian/usr/lib/*/slurm-wlm)
    fi
    # This shell stays, to reap the processes that Slurm leaves to init.
    env -i PATH="/run/bin:$2/bin:/usr/sbin:/usr/bin:/sbin:/bin" TERM="${TERM:-dumb}" LANG=C.UTF-8 \
        TMPDIR=/run/tmp PYTHONPATH="$here" PYTHONDONTWRITEBYTECODE=1 SLURM_PLUGINS="${plugins[0]}" \
        "${@:3}"
}

if (($$ == 1)) && [[ ${1:-} == --inside ]]; then
    inside "${@:2}"
    exit
fi

version=24.11
if [[ ${1:-} =~ ^[0-9]+\.[0-9]+$ ]]; then version=$1 && shift; fi
case $version in
    22.05)
        root=/
        install_on_host >&2
        if [[ $(/usr/sbin/slurmctld -V) != *" 22.05."* ]]; then
            echo "This machine's Slurm is not 22.05: that needs Debian 12" >&2
            exit 1
        fi
        ;;
    24.11)
        root=${XDG_CACHE_HOME:-$HOME/.cache}/rackfit/slurm-24.11
        install_in "$root" >&2
        ;;
    *)
        echo "The version of Slurm must be 22.05 or 24.11, not $version" >&2
        exit 2
        ;;
esac
(($# > 0)) || set -- python "$here/local_slurm.py"
environment=$(cd "$here/../.." && python_environment)
# unshare ignores the signals that would end it, so it is tied to the life of a shell that does not.
exec "${as_root[@]}" bash -c 'setpriv --pdeathsig KILL "$@"; exit' - \
    unshare --net --uts --pid --mount-proc --kill-child \
    bash "$here/sandbox.sh" --inside "$root" "$environment" "$@"
