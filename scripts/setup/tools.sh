# shellcheck shell=bash
# Finds or installs the programs that the scripts need. Source it, then call:
#
#   need_tools NAME...            Puts each command on PATH. It comes from KUBEBUILDER_ASSETS, else from PATH, else
#                                 from conda-forge (by micromamba, mamba or conda) into the cache folder. A kubectl
#                                 on PATH must be of the pinned minor version, since tests compare us with it.
#   need_conda_packages PKG=V...  Puts every command of each package on PATH, always from conda-forge.
#   need_python_package PKG==V COMMAND  Puts one command of a virtual environment with that package on PATH.
#   need_debian_packages PKG...   Installs the missing ones when run as root, else says what to install.
#   need_unpacked_debian_package PKG  Puts its /usr/bin on PATH from the cache folder, without installing it.
#
#   READYGATE_KUBERNETES_VERSION  Another version of the servers and the kubelet, always from conda-forge.
#   READYGATE_ARGOCD_VERSION      Another version of Argo CD.
#   READYGATE_TOOLS_DIR           The cache folder. Default: ${XDG_CACHE_HOME:-~/.cache}/readygate/tools

_tools_dir=${READYGATE_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/readygate/tools}
_pinned_kubernetes=1.34.3

_conda_package_of() {
  local servers=${READYGATE_KUBERNETES_VERSION:-$_pinned_kubernetes}
  case $1 in
    etcd) echo etcd=3.4.16 ;;
    kube-apiserver | kube-controller-manager | kube-scheduler) echo "kubernetes-server=$servers" ;;
    kubelet | kube-proxy) echo "kubernetes-node=$servers" ;;
    coredns) echo coredns=1.8.4 ;;
    kubectl) echo "kubernetes-client=$_pinned_kubernetes" ;;
    helm-oldest) echo kubernetes-helm=3.14.4 ;;
    helm3) echo kubernetes-helm=3.19.0 ;;
    helm4) echo kubernetes-helm=4.2.0 ;;
    argocd) echo "argocd-cli=${READYGATE_ARGOCD_VERSION:-3.4.3}" ;;
    redis-server) echo redis-server=8.8.0 ;;
    actionlint) echo actionlint=1.7.12 ;;
    shellcheck) echo shellcheck=0.11.0 ;;
    ruff) echo ruff=0.16.9 ;;
    mypy) echo mypy=2.3.0 ;;
    cargo-deny) echo cargo-deny=0.19.0 ;;
    cosign) echo cosign=3.0.4 ;;
    syft) echo syft=1.44.0 ;;
    *)
      echo "need_tools: no package is known for $1" >&2
      return 1
      ;;
  esac
}

# Prints the path of a copy that the user already has, if there is a suitable one.
_existing_tool() {
  local name=$1
  if [[ ${READYGATE_KUBERNETES_VERSION:-} && ($name == kube-* || $name == kubelet) ]]; then
    return 1
  elif [[ ${KUBEBUILDER_ASSETS:-} && -x $KUBEBUILDER_ASSETS/$name ]]; then
    echo "$(cd "$KUBEBUILDER_ASSETS" && pwd)/$name"
  elif [[ $name == kubectl && $(kubectl version --client 2>/dev/null) != *" v${_pinned_kubernetes%.*}."* ]]; then
    return 1
  elif type -P "$name"; then
    return 0
  elif [[ $name == helm[34] && $(helm version --short 2>/dev/null) == "v${name#helm}."* ]]; then
    type -P helm
  else
    return 1
  fi
}

# Installs PACKAGE=VERSION into a folder of its own. The marker comes last, so a cut-off install is done again.
_install_conda_package() (
  local package=$1 prefix=$2 name=$3 installer
  [[ -e $prefix/.installed ]] && exit 0
  if ! installer=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "$name is missing. Install micromamba, mamba or conda, so that $package can come from conda-forge;" >&2
    echo "or put $name on PATH or in the folder that KUBEBUILDER_ASSETS names." >&2
    exit 1
  fi
  mkdir -p "$_tools_dir" && exec 8>"$_tools_dir/lock" && flock 8 || exit 1
  [[ -e $prefix/.installed ]] && exit 0
  echo "Installing $package from conda-forge into $prefix" >&2
  rm -rf "$prefix"
  if ! "$installer" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$package" \
    </dev/null >"$prefix.log" 2>&1; then
    tail -n 20 "$prefix.log" >&2
    echo "Could not install $package. Put $name on PATH instead." >&2
    exit 1
  fi
  touch "$prefix/.installed"
)

# Each command gets a folder holding one link, so that its neighbours shadow nothing on PATH.
_put_on_path() {
  local name=$1 program=$2 folder
  [[ $(type -P "$name") -ef $program ]] && return 0
  folder=$_tools_dir/links/$name-$(cksum <<<"$program" | cut -d' ' -f1)
  mkdir -p "$folder" || return 1
  ln -s "$program" "$folder/$name" 2>/dev/null || [[ -L $folder/$name ]] || return 1
  export PATH=$folder:$PATH
}

need_tools() {
  local name package prefix program
  for name in "$@"; do
    package=$(_conda_package_of "$name") || return 1
    if ! program=$(_existing_tool "$name"); then
      prefix=$_tools_dir/${package/=/-}
      _install_conda_package "$package" "$prefix" "$name" || return 1
      program=$prefix/bin/${name/#helm*/helm}
    fi
    _put_on_path "$name" "$program" || return 1
  done
}

need_conda_packages() {
  local package prefix
  for package in "$@"; do
    prefix=$_tools_dir/${package/=/-}
    _install_conda_package "$package" "$prefix" "${package%=*}" || return 1
    export PATH=$prefix/bin:$PATH
  done
}

need_python_package() {
  local prefix=$_tools_dir/${1/==/-}
  if [[ ! -e $prefix/.installed ]]; then
    echo "Installing $1 into $prefix" >&2
    python3 -m ensurepip --version &>/dev/null || need_debian_packages python3-venv || return 1
    python3 -m venv --clear "$prefix" && "$prefix/bin/pip" install --quiet "$1" >&2 && touch "$prefix/.installed" || return 1
  fi
  _put_on_path "$2" "$prefix/bin/$2"
}

_missing_debian_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

need_debian_packages() (
  local missing
  mapfile -t missing < <(_missing_debian_packages "$@")
  ((${#missing[@]})) || exit 0
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    echo "Some system packages are missing. On Debian or Ubuntu: sudo apt-get install ${missing[*]}" >&2
    exit 1
  fi
  mkdir -p "$_tools_dir" && exec 8>"$_tools_dir/apt.lock" && flock 8 || exit 1
  echo "Installing ${missing[*]} with apt-get" >&2
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update >&2 8>&- &&
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" </dev/null >&2 8>&-
)

# For a package whose installation would change the whole machine, by starting a service or registering an emulator.
need_unpacked_debian_package() {
  local prefix=$_tools_dir/debian-$1 download
  if [[ ! -d $prefix ]]; then
    echo "Unpacking $1 into $prefix" >&2
    mkdir -p "$_tools_dir" && download=$(mktemp -d "$prefix.XXXXXX") || return 1
    (
      trap 'rm -rf "$download"' EXIT
      ((EUID != 0)) || apt-get -qq update || exit 1
      cd "$download" && apt-get -qq download "$1" && dpkg-deb --extract ./*.deb files && mv -T files "$prefix"
    ) >&2 || return 1
  fi
  export PATH=$prefix/usr/bin:$PATH
}
