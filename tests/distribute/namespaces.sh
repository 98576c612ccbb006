#!/bin/sh
# Runs `levada run -n N --hosts FILE ARGUMENTS...` over TCP, with its ranks in two network namespaces that a veth pair
# joins. It needs root and iproute2: namespaces.sh N ARGUMENTS...
set -eu
folder=$(mktemp -d)
trap 'ip netns del levada-1; ip netns del levada-2; rm -r "$folder"' EXIT
for side in 1 2; do ip netns add levada-$side; done
ip link add wire netns levada-1 type veth peer wire netns levada-2
for side in 1 2; do
    ip -n levada-$side address add 10.77.0.$side/24 dev wire
    ip -n levada-$side link set wire up
    ip -n levada-$side link set lo up
    echo 10.77.0.$side >> "$folder/hosts"
done
sleep 2  # The links take a moment to come up.
# In place of ssh: enter the namespace of the address.
cat > "$folder/enter" <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
side=${1##*.}
shift
exec ip netns exec "levada-$side" sh -c "$*"
END
chmod +x "$folder/enter"
count=$1
shift
HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC="$folder/enter" HYDRA_IFACE=wire FI_PROVIDER=tcp UCX_TLS=tcp,self UCX_NET_DEVICES=wire \
    ip netns exec levada-1 levada run -n "$count" --hosts "$folder/hosts" "$@"
echo "$(ip netns exec levada-2 cat /sys/class/net/wire/statistics/rx_bytes) bytes have reached the second namespace."
