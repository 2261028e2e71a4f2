#!/usr/bin/env bash
# The part of scripts/release/rehearse that runs on the node: publishes a release, then takes it as a user would.
set -euo pipefail

project=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/release/version.sh
source "$project/scripts/release/version.sh"

if [[ ${KUBECONFIG:-} != /run/node/kubeconfig ]]; then
  echo "rehearsal.sh would mount over this machine's /etc/hosts; run scripts/release/rehearse instead" >&2
  exit 1
fi

cd "$1"
# None of the user's own logins or settings take part.
export HELM_CACHE_HOME=$PWD/helm HELM_CONFIG_HOME=$PWD/helm DOCKER_CONFIG=$PWD
echo '{}' >config.json
registry=registry.test:5000
repository=$registry/example/readygate
version=$(project_version)
with_key=(--key cosign.pub --insecure-ignore-tlog)

step() { echo "==> $*"; }

fail() {
  echo "rehearse: $*" >&2
  exit 1
}

# Clients relax their rules for `localhost`, so the registry gets a name, in the node's mount namespace alone.
name_registry() {
  printf '127.0.0.1 localhost registry.test\n' >hosts
  mount --bind hosts /etc/hosts
}

# Takes one more line of configuration.
start_registry() {
  cat >registry.yaml <<END
version: 0.1
storage: {filesystem: {rootdirectory: $PWD/registry}}
http: {addr: "127.0.0.1:5000", tls: {certificate: registry.crt, key: registry.key}}
${1:-}
END
  docker-registry serve registry.yaml &>>registry.log &
  registry_process=$!
  curl --silent --show-error --retry 30 --retry-delay 1 --retry-connrefused --cacert registry.crt \
    --output /dev/null "https://$registry/v2/" 2>>registry.log || fail "no registry: $(tail registry.log)"
}

publish() {
  local password
  password=$(openssl rand -hex 16)
  htpasswd -Bin publisher <<<"$password" >passwords
  start_registry 'auth: {htpasswd: {realm: rehearsal, path: passwords}}'
  export COSIGN_PASSWORD=
  cosign generate-key-pair
  REGISTRY_USER=publisher REGISTRY_PASSWORD=$password SIGNING_KEY=cosign.key \
    "$project/scripts/release/publish" "$repository" release
  image=$(<release/image.txt)

  # From here on the registry is public.
  kill "$registry_process"
  wait "$registry_process" || true
  start_registry
}

verify() {
  "$project/scripts/release/verify" release "${with_key[@]}"
  cosign generate-key-pair --output-key-prefix stranger
  if cosign verify --key stranger.pub --insecure-ignore-tlog "$image" &>stranger.log; then
    fail "another key verifies the image too"
  fi
}

# Each platform's image must hold the released binary of that platform, under both of its names.
run_image() {
  local architecture=$1 container root
  local buildah=(buildah --storage-driver vfs --root "$PWD/store-$architecture" --runroot "$PWD/run-$architecture")
  container=$("${buildah[@]}" from --quiet --arch "$architecture" "$image")
  root=$("${buildah[@]}" mount "$container")
  cmp "$root/readygate" "release/readygate-linux-$architecture"
  [[ $(readlink "$root/usr/local/bin/kubernetes-entrypoint") == /readygate ]] || fail "kubernetes-entrypoint is missing"
  "$project/scripts/release/with-qemu" unshare --root "$root" /readygate --version
}

# The gate names no image, so the kubelet has to pull the chart's default.
install_chart() {
  mkdir -p shop/templates
  cat >shop/Chart.yaml <<END
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: readygate, version: $version, repository: "oci://$repository/charts"}]
END
  echo 'gate: {targets: [{kind: Deployment, name: web}, {url: "http://web:8080/hostname"}], timeout: 3m}' \
    >shop/values.yaml
  echo '{{ include "readygate.hook" (dict "root" $ "gate" .Values.gate "name" "up" "hooks" "post-install") }}' \
    >shop/templates/gate.yaml
  kubectl create deployment web --image localhost/busybox:test --dry-run=client --output yaml \
    -- httpd -f -p 8080 -h /etc >shop/templates/web.yaml
  kubectl create service clusterip web --tcp 8080 --dry-run=client --output yaml >shop/templates/service.yaml

  helm4 dependency update shop
  cmp "shop/charts/readygate-$version.tgz" "release/readygate-$version.tgz"
  helm4 install shop shop --timeout 4m || fail "the chart did not install: $(kubectl get events)"
  kubectl get events --field-selector reason=Pulled --output custom-columns=:message |
    grep --fixed-strings "Successfully pulled image \"$image\"" || fail "the kubelet did not pull $image"
}

name_registry
step "Publish to $repository"
publish
step "Verify the signatures"
verify
step "Pull and run each platform's image"
run_image amd64
run_image arm64
step "Install a chart that depends on the library"
install_chart
echo "rehearse: $image and its chart were published, verified and installed"
