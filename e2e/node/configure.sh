# Writes the keys and the configuration of the components into the working directory.

configure_control_plane() {
  openssl genrsa -out sa.key 2048
  openssl req -x509 -newkey rsa:2048 -nodes -keyout api.key -out api.crt -days 365 -subj /CN=api \
    -addext subjectAltName=IP:$control_plane,IP:10.96.0.1,DNS:kubernetes.default.svc
  local token
  token=$(openssl rand -hex 16)
  echo "$token,admin,1,system:masters" >tokens.csv
  cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: node
clusters: [{name: node, cluster: {server: "https://$control_plane:6443", certificate-authority: $state/api.crt}}]
users: [{name: node, user: {token: "$token"}}]
contexts: [{name: node, context: {cluster: node, user: node}}]
END
  cat >Corefile <<END
.:53 {
  bind $control_plane
  kubernetes $(<"$state/domain") {
    kubeconfig $state/kubeconfig node
  }
}
END
}

configure_machine() {
  cat >cni/10.conflist <<END
{"cniVersion": "0.4.0", "name": "node", "plugins": [{"type": "bridge", "bridge": "cni0",
  "isDefaultGateway": true, "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$(pods_of "$1")"}}]}
END
  # restrict_oom_score_adj: lowering an OOM score needs CAP_SYS_RESOURCE, which root may lack.
  cat >containerd.toml <<END
version = 2
root = "$home/$1/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:1"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni"}
END
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
failSwapOn: false
maxOpenFiles: $(ulimit -Hn)
clusterDNS: [$control_plane]
clusterDomain: $(<"$state/domain")
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi, nodefs.available: "0%", imagefs.available: "0%"}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: $PWD/flexvolume
END
}
