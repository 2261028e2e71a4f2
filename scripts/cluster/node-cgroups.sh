# shellcheck shell=bash
# The cgroups of scripts/cluster/with-node. They are the one part of the node that its namespaces do not take with them.
# The node has a group of its own, NODE_CGROUP, so that two nodes can run side by side.

has_unified_cgroups() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints the node's folder in each hierarchy. Version 1 nests it in the caller's group, whose limits then still apply.
# Version 2 gives no controllers to the children of a group that holds processes, so there it goes at the top.
node_cgroup_folders() {
  if has_unified_cgroups; then
    echo "/sys/fs/cgroup/$NODE_CGROUP"
    return
  fi
  local controllers group
  while IFS=: read -r _ controllers group; do
    [[ -z $controllers ]] || echo "/sys/fs/cgroup/${controllers#name=}${group%/}/$NODE_CGROUP"
  done </proc/self/cgroup
}

join_node_cgroups() {
  local folders folder setting
  mapfile -t folders < <(node_cgroup_folders)
  for folder in "${folders[@]}"; do
    mkdir "$folder"
    # A new version 1 cpuset is empty, and refuses processes.
    for setting in cpuset.cpus cpuset.mems; do
      if ! has_unified_cgroups && [[ -e $folder/$setting ]]; then cat "$folder/../$setting" >"$folder/$setting"; fi
    done
    # By default a group competes for the CPU as one process, and this one holds eight servers.
    [[ ! -e $folder/cpu.shares ]] || echo $((8 * 1024)) >"$folder/cpu.shares"
    echo $$ >"$folder/cgroup.procs"
  done
}

# In a new cgroup namespace, a fresh mount shows the node's group as the root, which is where a kubelet looks.
mount_node_cgroups() {
  local controllers
  if has_unified_cgroups; then
    umount --lazy /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/servers
    echo $$ >/sys/fs/cgroup/servers/cgroup.procs
    controllers=$(</sys/fs/cgroup/cgroup.controllers)
    echo "+${controllers// / +}" >/sys/fs/cgroup/cgroup.subtree_control
    return
  fi
  mount -t tmpfs -o mode=755 cgroups /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    case $controllers in
      '') ;;
      name=*) mount -t cgroup -o "X-mount.mkdir,none,$controllers" cgroup "/sys/fs/cgroup/${controllers#name=}" ;;
      *) mount -t cgroup -o "X-mount.mkdir,$controllers" cgroup "/sys/fs/cgroup/$controllers" ;;
    esac
  done </proc/self/cgroup
}

# A group stays busy until the kernel has finished killing its processes.
remove_node_cgroups() {
  local folder deadline=$((SECONDS + 20))
  while read -r folder; do
    while [[ -d $folder ]] && ((SECONDS < deadline)); do
      find "$folder" -depth -type d -delete 2>/dev/null || sleep 0.2
    done
    [[ ! -d $folder ]] || echo "with-node: could not remove $folder" >&2
  done < <(node_cgroup_folders)
}
