#!/usr/bin/env bash
# The first process of scripts/cluster/with-node's namespaces: brings the node up, then runs the command.
set -euo pipefail

if [[ $$ != 1 ]]; then
  echo "node-init.sh would remount this machine's folders; run scripts/cluster/with-node instead" >&2
  exit 1
fi

# shellcheck source=scripts/cluster/node-cgroups.sh
source "$(dirname "$0")/node-cgroups.sh"

# A cgroup namespace is rooted where its creator stands, so it is made last.
if [[ ${NODE_CGROUP:-} ]]; then
  join_node_cgroups
  exec env --unset NODE_CGROUP unshare --cgroup "$0" "$@"
fi

node_name=node-1
node_address=10.201.0.1
pod_range=10.201.0.0/24
service_range=10.200.0.0/16
api_service_address=10.200.0.1
busybox=localhost/busybox:test
state=/run/node
logs=$(realpath -m "${NODE_LOGS:-$state/logs}")

archives=("$state/busybox.tar")
while [[ ${1:-} == --image ]]; do
  archives+=("$(realpath -e "${2:?--image needs a file}")")
  shift 2
done

# All state is in memory and in this mount namespace, so there is nothing to delete afterwards.
make_private_folders() {
  local folder
  mount --make-rshared /
  for folder in /run /var/log /var/lib/cni /var/lib/kubelet; do mount -t tmpfs -o X-mount.mkdir node "$folder"; done
  mkdir -p "$state" "$logs"
}

# These belong to the whole machine, and the kubelet overwrites any that differs from what it wants.
shield_kernel_settings() {
  local name value copy
  while read -r name value; do
    copy=$(mktemp -p "$state")
    echo "$value" >"$copy"
    mount --bind "$copy" "/proc/sys/$name"
  done <<END
kernel/keys/root_maxbytes 25000000
kernel/keys/root_maxkeys 1000000
kernel/panic 10
kernel/panic_on_oops 1
vm/overcommit_memory 1
vm/panic_on_oom 0
END
}

make_network() {
  hostname "$node_name"
  ip -batch - <<END
link set lo up
link add pods address 02:00:00:00:00:01 type bridge
address add $node_address/24 dev pods
link set pods up
route add $service_range dev pods
END
  # These two belong to our network namespace. Without them, kube-proxy's rules would not see traffic between Pods.
  echo 1 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/bridge/bridge-nf-call-iptables >/dev/null
  mkdir cni
  cat >cni/pods.conflist <<END
{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge",
    "bridge": "pods",
    "hairpinMode": true,
    "ipam": {
      "type": "host-local",
      "ranges": [[{"subnet": "$pod_range", "gateway": "$node_address"}]],
      "routes": [{"dst": "$service_range", "gw": "$node_address"}]
    }
  }]
}
END
}

make_credentials() {
  local new_certificate=(openssl req -x509 -days 7 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256)
  local issued=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
  "${new_certificate[@]}" -subj /CN=node-ca -keyout ca.key -out ca.crt
  "${new_certificate[@]}" "${issued[@]}" -subj /CN=api -keyout api.key -out api.crt \
    -addext "subjectAltName=IP:$node_address,IP:$api_service_address,DNS:kubernetes.default.svc"
  "${new_certificate[@]}" "${issued[@]}" -subj /O=system:masters/CN=admin -keyout admin.key -out admin.crt
  openssl ecparam -genkey -noout -name prime256v1 -out tokens.key
  kubectl config set-cluster node --server "https://$node_address" --certificate-authority ca.crt --embed-certs
  kubectl config set-credentials admin --client-certificate admin.crt --client-key admin.key --embed-certs
  kubectl config set-context node --cluster node --user admin
  kubectl config use-context node
}

# It doubles as each Pod's sandbox, so its default command sleeps until it is told to stop.
make_busybox_image() {
  mkdir -p busybox/bin
  cp /bin/busybox busybox/bin
  /bin/busybox --list | grep -vx busybox | xargs -I{} ln busybox/bin/busybox busybox/bin/{}
  tar --create --file files.tar --directory busybox bin
  local digest
  read -r digest _ < <(sha256sum files.tar)
  cat >image.json <<END
{
  "os": "linux",
  "architecture": "$(dpkg --print-architecture)",
  "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]},
  "config": {
    "User": "65534:65534",
    "Env": ["PATH=/bin"],
    "Cmd": ["sh", "-c", "trap 'exit 0' TERM; sleep 7d & wait"]
  }
}
END
  echo "[{\"RepoTags\": [\"$busybox\"], \"Config\": \"image.json\", \"Layers\": [\"files.tar\"]}]" >manifest.json
  tar --create --file busybox.tar manifest.json image.json files.tar
}

serve() { nice -n "${niceness:-0}" "$@" </dev/null &>"$logs/$1.log" & }

wait_until() {
  local deadline=$((SECONDS + 180))
  until "$@" &>"$logs/waiting.log"; do
    if ((SECONDS > deadline)); then
      tail --lines 8 "$logs"/*.log >&2
      echo "with-node: the node did not come up; gave up on: $*" >&2
      exit 1
    fi
    sleep 0.5
  done
}

start_runtime() {
  cat >containerd.toml <<END
version = 2
root = "$state/containerd"

[plugins."io.containerd.internal.v1.opt"]
path = "$state/opt"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$busybox"
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$state/cni" }
# What a machine that is itself a sandbox may not grant.
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
END
  serve containerd --config containerd.toml
  wait_until ctr version
  for archive in "${archives[@]}"; do ctr --namespace k8s.io images import "$archive" >/dev/null; done
}

start_api_server() {
  # A gate has 2 s in which to explain, so on a busy machine its answers go before all else.
  local niceness=-10
  serve etcd --data-dir etcd
  serve kube-apiserver --etcd-servers=http://127.0.0.1:2379 \
    --secure-port=443 --tls-cert-file=api.crt --tls-private-key-file=api.key --client-ca-file=ca.crt \
    --authorization-mode=RBAC --service-account-issuer=https://kubernetes.default.svc \
    --service-account-signing-key-file=tokens.key --service-account-key-file=tokens.key \
    --service-cluster-ip-range="$service_range" --advertise-address="$node_address" \
    --kubelet-preferred-address-types=InternalIP
}

start_controllers() {
  local common=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0)
  serve kube-scheduler "${common[@]}"
  # A busy machine must not get its only node marked as lost.
  serve kube-controller-manager "${common[@]}" --root-ca-file=ca.crt --service-account-private-key-file=tokens.key \
    --kube-api-qps=200 --kube-api-burst=400 --node-monitor-grace-period=10m --flex-volume-plugin-dir="$state/volumes"
}

start_kubelet() {
  cat >kubelet.yaml <<END
kind: KubeletConfiguration
apiVersion: kubelet.config.k8s.io/v1beta1
volumePluginDir: $state/volumes
# Nothing outside this network namespace can reach it.
authorization:
  mode: AlwaysAllow
authentication:
  anonymous:
    enabled: true
  webhook:
    enabled: false
# The node is a guest: it manages neither the machine's resources nor its firewall.
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard:
  memory.available: 1Mi
failSwapOn: false
imageGCHighThresholdPercent: 100
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
clusterDomain: cluster.local
clusterDNS: [$node_address]
resolvConf: ""
# Many Pods that start together would otherwise lose Events, which explanations read.
eventRecordQPS: 0
END
  serve kubelet --config=kubelet.yaml --kubeconfig="$KUBECONFIG" --node-ip="$node_address"
}

start_services() {
  # The size of the connection table belongs to the whole machine, so kube-proxy is told to leave it alone.
  serve kube-proxy --kubeconfig="$KUBECONFIG" --proxy-mode=iptables --cluster-cidr="$pod_range" \
    --conntrack-max-per-core=0 --oom-score-adj=0
  # There is no upstream, so a name outside the cluster is a server failure.
  cat >Corefile <<END
. {
  bind $node_address
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG node
  }
}
END
  serve coredns -conf Corefile
}

services_work() {
  kubectl --server "https://$api_service_address" --request-timeout=2s get --raw /readyz &&
    /bin/busybox nslookup -type=a kubernetes.default.svc.cluster.local "$node_address"
}

node_takes_pods() {
  [[ $(kubectl get node "$node_name" -o jsonpath='{.status.conditions[?(@.type=="Ready")].status}{.spec.taints}') == True ]]
}

export KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/cache
# A proxy of the machine's cannot be reached from here.
unset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy

make_private_folders
mount_node_cgroups
shield_kernel_settings
pushd "$state" >/dev/null
make_network
make_credentials &>"$logs/credentials.log"
start_api_server
make_busybox_image
start_runtime
wait_until kubectl get --raw /readyz
start_controllers
start_kubelet
start_services
wait_until node_takes_pods
wait_until services_work
wait_until kubectl get serviceaccount/default configmap/kube-root-ca.crt
popd >/dev/null
"$@"
