#!/usr/bin/env bash
# install_package.sh DEB SCRATCH_FOLDER
#
# Takes the package through its life with dpkg: install, serve, upgrade, remove, purge. It needs
# root. It has a network and processes of its own, and overlays keep every change from the machine.
set -euo pipefail

if (($$ != 1)); then
  exec unshare --mount --net --pid --fork --kill-child --mount-proc "${BASH_SOURCE[0]}" "$@"
fi
deb=$1 scratch=$2
set -x

mount -t tmpfs tmpfs "$scratch"
mount -t tmpfs tmpfs /run # So that the package cannot reach the machine's systemd.
for top in etc usr var; do
  mkdir "$scratch/$top" "$scratch/$top.work"
  mount -t overlay overlay -o "lowerdir=/$top,upperdir=$scratch/$top,workdir=$scratch/$top.work" "/$top"
done
[[ -L /lib ]] # Or the unit would land outside the overlays.
ip link set lo up
cd /

unit=/lib/systemd/system/reprise.service
settings=/etc/reprise/server.properties

start_as_the_unit_does() {
  local command
  read -ra command < <(sed -n 's/^ExecStart=//p' $unit)
  setpriv --reuid reprise --regid reprise --clear-groups --no-new-privs "${command[@]}" &
  broker=$!
  curl --fail --silent --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors \
    http://127.0.0.1:9644/health/ready
}

stop() {
  kill -TERM "$broker"
  wait "$broker"
}

dpkg --install "$deb"
[[ $(stat -c %U:%G:%a /var/lib/reprise) == reprise:reprise:750 ]]
[[ $(stat -c %U:%G:%a $settings) == root:reprise:640 ]]
if command -v systemd-analyze >/dev/null; then
  complaints=$(systemd-analyze verify $unit 2>&1)
  [[ $complaints != *reprise* ]]
fi

start_as_the_unit_does
echo hello | kcat -b 127.0.0.1:9092 -P -t greetings
stop

echo num.partitions=7 >>$settings
dpkg --install "$deb"
grep -q num.partitions=7 $settings

dpkg --remove reprise
[[ ! -e /usr/bin/reprise && -e $settings ]]
dpkg --purge reprise
[[ ! -e $settings ]]

dpkg --install "$deb"
start_as_the_unit_does
[[ $(kcat -b 127.0.0.1:9092 -C -t greetings -e -q) == hello ]]
stop
/usr/bin/reprise sim run split-brain
