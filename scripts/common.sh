# shellcheck shell=bash
# Sourced by the scripts that build. It leaves them at the top of the source tree.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# The packages' own python3, meson and pkg-config must win over those of pyenv or conda, which do
# not see the packages' modules and libraries.
if command -v apt-get >/dev/null; then
  PATH=/usr/bin:$PATH
fi

# configure DIRECTORY [OPTION...]
configure() {
  [ -f "$1/build.ninja" ] || meson setup "$@"
}
