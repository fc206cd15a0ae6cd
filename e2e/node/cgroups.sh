# Gives the test cluster cgroups of its own, with v1 or v2, and removes them. $state/cgroups lists them.
# Each machine has its own below those.
cgroup_root=/sys/fs/cgroup
cgroup_name=statehook-node-$(sha256sum <<<"$home" | cut -c1-8)
v2_controllers=(cpu cpuset memory pids)

has_cgroup_v2() { [[ $(stat -f -c %T $cgroup_root) == cgroup2fs ]]; }

# Prints "CONTROLLERS PATH" for each v1 hierarchy, such as "cpu,cpuacct /user.slice".
v1_hierarchies() { sed -n 's/^[1-9][0-9]*:\([^:]*\):/\1 /p' /proc/self/cgroup; }

make_cgroup() {
  echo "$1" >>"$state/cgroups"
  mkdir -p "$1"
}

# With v1, a new cpuset has no CPU and no memory until it is given some.
join_cgroup() {
  local file
  for file in cpuset.cpus cpuset.mems; do
    if [[ -e $1/../$file ]]; then cat "$1/../$file" >"$1/$file"; fi
  done
  echo $$ >"$1/cgroup.procs"
}

# Pods stay below the caller's own cgroups, so the caller's limits still hold.
enter_v1_cgroups() {
  local controllers path parent
  while read -r controllers path; do
    parent=$cgroup_root/${controllers#name=}${path%/}
    [[ -d $parent ]] || continue
    make_cgroup "$parent/$cgroup_name"
    join_cgroup "$parent/$cgroup_name"
  done <<<"$(v1_hierarchies)"
}

delegates_controllers() {
  local controller
  for controller in "${v2_controllers[@]}"; do
    grep -qw "$controller" "$1/cgroup.subtree_control" || return
  done
}

# With v2, a cgroup that holds processes cannot pass controllers on, and the caller's does hold some.
# So the node goes below the nearest ancestor that passes them on.
enter_v2_cgroup() {
  local parent
  parent=$(realpath "$cgroup_root$(sed -n 's/^0:://p' /proc/self/cgroup)")
  until delegates_controllers "$parent"; do
    [[ $parent != "$cgroup_root" ]] || fail "no cgroup above this process passes on ${v2_controllers[*]};" \
      "run: echo ${v2_controllers[*]/#/+} >$cgroup_root/cgroup.subtree_control"
    parent=$(dirname "$parent")
  done
  make_cgroup "$parent/$cgroup_name"
  join_cgroup "$parent/$cgroup_name"
}

enter_cgroups() { if has_cgroup_v2; then enter_v2_cgroup; else enter_v1_cgroups; fi; }

# Prints the test cluster's cgroups, as it sees them itself.
own_roots() {
  if has_cgroup_v2; then echo $cgroup_root; else find $cgroup_root -mindepth 1 -maxdepth 1 -type d; fi
}

enter_machine_cgroups() {
  local root
  for root in $(own_roots); do
    mkdir -p "$root/$1"
    join_cgroup "$root/$1"
  done
}

machine_processes() {
  local root=$cgroup_root
  has_cgroup_v2 || root+=/pids
  find "$root/$1" -name cgroup.procs -exec cat {} +
}

remove_machine_cgroups() {
  local root
  for root in $(own_roots); do
    [[ ! -d $root/$1 ]] || find "$root/$1" -depth -type d -delete || return
  done
}

# Usage: vacate_root_cgroup DIRECTORY
# With v2, processes move into a leaf once their cgroup is their namespace's root, so that it can pass controllers on.
vacate_root_cgroup() {
  has_cgroup_v2 || return 0
  local root=$1 controller
  mkdir "$root/init"
  echo $$ >"$root/init/cgroup.procs"
  for controller in $(<"$root/cgroup.controllers"); do echo "+$controller" >"$root/cgroup.subtree_control"; done
}

# Mounts a /sys in which the caller's cgroups are the roots.
mount_sys() {
  local controllers controller dir
  if has_cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 $cgroup_root
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs $cgroup_root
  while read -r controllers _; do
    dir=$cgroup_root/${controllers#name=}
    grep -q "^$dir/" "$state/cgroups" || continue
    mkdir "$dir"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$dir"
    if [[ $controllers == *,* ]]; then
      for controller in ${controllers//,/ }; do ln -s "$dir" "$cgroup_root/$controller"; done
    fi
  done <<<"$(v1_hierarchies)"
}

# The kernel refuses to remove a cgroup that has a process, so success also shows that none is left.
remove_cgroups() {
  [[ -e $state/cgroups ]] || return 0
  local dir deadline=$((SECONDS + 30))
  while read -r dir; do
    until [[ ! -d $dir ]] || find "$dir" -depth -type d -delete 2>/dev/null; do
      ((SECONDS < deadline)) || fail "cgroup $dir is left, with processes:" $(find "$dir" -name cgroup.procs -exec cat {} +)
      sleep 0.1
    done
  done <"$state/cgroups"
  rm "$state/cgroups"
}
