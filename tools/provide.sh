#!/bin/sh
# Gets the programs that the checks need and pip doesn't bring: `tools/provide.sh node|browsers|wine`.
# One that is on the PATH is used. Otherwise it comes from apt, or where that can't be used, from its makers.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

# ESLint needs 20.19.
has_recent_node() {
    has npm && node -e 'const [a, b] = process.versions.node.split("."); process.exit(Number(1000 * a + +b < 20019))'
}

from_apt() {
    has apt-get || return 1
    as_root=
    if [ "$(id -u)" != 0 ]; then
        has sudo && sudo -n true 2>/dev/null || return 1
        as_root=sudo
    fi
    echo "Installing $* with apt" >&2
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

case "$1" in
node) has_recent_node || { from_apt nodejs npm && has_recent_node; } || .venv/bin/nodeenv --node=lts --force .venv/node ;;
browsers)
    has chromium || from_apt chromium fonts-dejavu-core || .venv/bin/playwright install chromium
    { has firefox-esr && has WebKitWebDriver && has xvfb-run; } || from_apt firefox-esr webkit2gtk-driver xvfb xauth ||
        echo "The tests in Firefox and WebKit need Debian's packages, and are skipped here" >&2
    ;;
wine) { has wine && has wineserver && has x86_64-w64-mingw32-ld; } || from_apt wine wine64 binutils-mingw-w64-x86-64 ;;
*) echo "usage: tools/provide.sh node|browsers|wine" >&2 && exit 2 ;;
esac
