# Sourced by `start` and `test`, with $root set. Each step does nothing when its work is done.

say() { echo "toolgate: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
is_root() { [ "$(id -u)" = 0 ]; }
as_root() { if is_root; then "$@"; else sudo "$@"; fi; }

# from_conda_forge FOLDER PACKAGE puts the package's programs in .tools/FOLDER/bin.
from_conda_forge() {
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    say "Installing $2 from conda-forge into .tools/$1"
    "$conda" create --yes --quiet --prefix "$root/.tools/$1" --override-channels --channel conda-forge "$2" >&2
    return
  done
  return 1
}

from_homebrew() {
  have brew && ! is_root || return 1
  say "Installing $1 from Homebrew"
  brew install "$1" >&2
}

from_debian() {
  have apt-get && { is_root || have sudo; } || return 1
  say "Installing $1 with apt-get"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1" >&2
}

node_is_supported() {
  have node && have npm && node -e '
    var version = process.versions.node.split(".").map(Number);
    var oldestMinor = { 20: 19, 22: 13, 24: 11 }[version[0]];
    process.exit(version[0] > 24 || version[1] >= oldestMinor ? 0 : 1);'
}

install_own_node() { [ -x "$root/.tools/node/bin/node" ] || from_conda_forge node 'nodejs=24'; }

need_node() {
  node_is_supported && return
  install_own_node && PATH="$root/.tools/node/bin:$PATH" && node_is_supported && return
  fail 'Node.js 20.19+, 22.13+ or 24.11+ is needed, with npm. Install it and run this again.'
}

need_packages() {
  installed="$root/node_modules/.package-lock.json"
  [ -f "$installed" ] && [ ! "$root/package-lock.json" -nt "$installed" ] && return
  say 'Installing the npm packages'
  (cd "$root" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
}

need_build() {
  say 'Building'
  log=$(cd "$root" && TURBO_TELEMETRY_DISABLED=1 npm run --silent build 2>&1) || fail "The build failed:
$log"
}

# Debian's package would create a system-wide cluster and start it. Toolgate needs only the programs.
postgres_from_debian() {
  from_debian postgresql-common || return 1
  no_cluster=/etc/postgresql-common/createcluster.d/toolgate.conf
  as_root mkdir -p "${no_cluster%/*}"
  echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
  from_debian postgresql
  as_root rm "$no_cluster"
}

has_postgres() { node "$root/dist/find-postgres.js" >/dev/null 2>&1; }

need_postgres() {
  has_postgres && return
  [ -z "${TOOLGATE_POSTGRES_BIN:-}" ] || fail 'TOOLGATE_POSTGRES_BIN holds no usable PostgreSQL. Correct it or unset it.'
  say 'PostgreSQL is not installed.'
  # Root runs PostgreSQL as another user, who may not be able to read this checkout. Others are spared sudo.
  is_root && postgres_from_debian && has_postgres && return
  from_conda_forge postgres postgresql && has_postgres && return
  from_homebrew postgresql@17 && has_postgres && return
  ! is_root && postgres_from_debian && has_postgres && return
  fail 'PostgreSQL could not be installed. Install version 14 or later, and run this again.'
}

need_redis() {
  PATH="$PATH:$root/.tools/redis/bin"
  have valkey-server || have redis-server || from_conda_forge redis valkey-server || from_homebrew valkey && return
  # Debian's redis-server package is a system service, and a link to this program.
  from_debian redis-tools || fail 'The tests need valkey-server or redis-server. Install one and run this again.'
  mkdir -p "$root/.tools/redis/bin"
  ln -sf /usr/bin/redis-check-rdb "$root/.tools/redis/bin/redis-server"
}

need_chromium() {
  have chromium-headless-shell || have chromium || have chromium-browser || have google-chrome ||
    from_debian chromium-headless-shell || from_debian chromium ||
    fail 'The tests need chromium on PATH. Install it and run this again.'
}

need_bubblewrap() {
  [ "$(uname)" != Linux ] || have bwrap || from_debian bubblewrap ||
    fail 'The tests need bubblewrap. Install it and run this again.'
}

need_faketime() {
  PATH="$PATH:$root/.tools/faketime/bin"
  have faketime || from_debian faketime || from_conda_forge faketime libfaketime ||
    fail 'The long tests need faketime on PATH. Install it and run this again.'
}

need_nginx() {
  PATH="$PATH:/usr/sbin:$root/.tools/nginx/bin"
  have nginx || from_conda_forge nginx nginx || fail 'The benchmark needs nginx on PATH. Install it and run this again.'
}

need_conformance_node() {
  [ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ] || install_own_node ||
    say 'The MCP conformance suite needs Node.js 22 or later. Install it, or micromamba, to run that suite too.'
}
