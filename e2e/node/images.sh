# Loads images into the machines' containerd, which can pull none.

# Usage: ctr_images MACHINE ARGUMENT...
ctr_images() { run "$here/machine" run "$1" ctr --namespace k8s.io images "${@:2}"; }

# Tells whether anything has changed, without reading the layer.
image_stamp() {
  local machine=$1 layer=$2 tag=$3 config=$4
  stat --format '%d %i %s %y' "$layer"
  echo "$config"
  ctr_images "$machine" list "name==\"$tag\"" | awk 'NR > 1 {print $3}'
}

# Usage: load_image MACHINE LAYER TAG [CONFIG]
# Loads an uncompressed tar of a root filesystem as a one-layer image.
load_image() (
  local machine=$1 layer tag=$3 config=${4:-"{}"} stamp=$home/$1/images/${3//\//_} work architecture
  [[ -f $2 ]] || fail "there is no file $2"
  layer=$(realpath "$2")
  mkdir -p "$home/$machine/images"
  exec 9>>"$stamp"
  flock 9
  [[ -n ${E2E_EXPORT:-} || $(<"$stamp") != "$(image_stamp "$machine" "$layer" "$tag" "$config")" ]] || return 0

  work=$(mktemp -d -p "$state")
  trap "rm -r ${work@Q}" EXIT
  ln -s "$layer" "$work/layer.tar"
  architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  printf '{"architecture":"%s","os":"linux","config":%s,"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$architecture" "$config" "$(openssl dgst -sha256 -r "$layer" | cut -d' ' -f1)" >"$work/config.json"
  printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$tag" >"$work/manifest.json"
  tar -C "$work" --dereference -cf - manifest.json config.json layer.tar |
    tee ${E2E_EXPORT:+"$E2E_EXPORT/${tag##*/}.tar"} | ctr_images "$machine" import - >/dev/null
  image_stamp "$machine" "$layer" "$tag" "$config" >"$stamp"
)

# Loads the image that holds a Pod's namespaces, and one with a shell for tests.
load_busybox() {
  local root=$state/busybox applet
  install -d -m 755 "$root" "$root/bin"
  install -d -m 1777 "$root/tmp"
  install "$(command -v busybox)" "$root/bin/"
  for applet in $(busybox --list); do
    [[ $applet == busybox ]] || ln -s busybox "$root/bin/$applet"
  done
  # The same bytes each time, so that containerd keeps one copy.
  tar -C "$root" --numeric-owner --sort=name --mtime=@0 -cf "$root.tar" .
  on_each_machine load_image "$root.tar" localhost/pause:1 '{"Entrypoint":["/bin/sleep","2000000000"]}'
  on_each_machine load_image "$root.tar" localhost/busybox:1 '{"Cmd":["/bin/sh"],"Env":["PATH=/bin"]}'
}
