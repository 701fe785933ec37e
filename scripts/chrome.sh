#!/bin/sh
# Installs Chrome through the system's package manager, unless one is there.
# With --tests it wants a full browser and, where the system packages it, the headless shell too.
set -eu
option=${1:+ $1}

say() { echo "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

# Ubuntu's chromium-browser may be a stub that only asks for the snap, so a browser counts if it runs.
runs() {
	for browser in "$@"; do
		if has "$browser" && "$browser" --version >/dev/null 2>&1; then return 0; fi
	done
	return 1
}

has_full() {
	runs google-chrome-stable google-chrome chromium chromium-browser chrome microsoft-edge-stable microsoft-edge msedge \
		/opt/google/chrome/chrome /snap/bin/chromium && return 0
	for app in "Google Chrome" Chromium "Microsoft Edge"; do
		if [ -d "/Applications/$app.app" ] || [ -d "${HOME:-}/Applications/$app.app" ]; then return 0; fi
	done
	return 1
}

has_shell() { has chrome-headless-shell || has chromium-headless-shell || has headless-shell || has headless_shell; }

as_root() {
	if [ "$(id -u)" != 0 ]; then
		has sudo || { say "This needs root, and there is no sudo. Run it as root: sh $0$option"; exit 1; }
		set -- sudo "$@"
	fi
	say "+ $*"
	"$@" >&2 || say "That failed." # one broken source fails an update, so only the outcome is judged
}

apt_install() { as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"; }
apt_offers() { apt-cache show "$1" 2>/dev/null | grep -qx "Package: $1"; }

install_with_apt() {
	as_root apt-get update -qq
	if apt_offers chromium-headless-shell; then
		apt_install chromium chromium-headless-shell fonts-liberation
	elif apt_offers chromium; then
		apt_install chromium fonts-liberation
	elif [ "$(dpkg --print-architecture)" = amd64 ] && has curl; then
		say "This system offers Chromium only as a snap, which cannot read /tmp or run in a container. Using Google's package."
		folder=$(mktemp -d)
		trap 'rm -rf "$folder"' EXIT
		chmod 755 "$folder"
		curl -fsSL -o "$folder/chrome.deb" https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb
		apt_install "$folder/chrome.deb"
	elif has snap; then
		as_root snap install chromium
	fi
}

if [ "${1:-}" != --tests ]; then
	if [ -n "${BROWSERAGENT_CHROME:-}" ] || has_shell || has_full; then exit 0; fi
elif has_full; then
	if ! has_shell && has apt-get && apt_offers chromium-headless-shell; then
		say "The tests also use Chromium's headless shell, which is missing. Installing it with apt."
		install_with_apt
		has_shell || { say "Install chromium-headless-shell yourself, then try again."; exit 1; }
	fi
	exit 0
fi

say "Chrome was not found. Installing it with the system's package manager."
if [ "$(uname)" = Darwin ] && has brew; then
	say "+ brew install --cask google-chrome"
	brew install --cask google-chrome >&2
elif has apt-get; then
	install_with_apt
elif has dnf; then
	as_root dnf install -y chromium
elif has pacman; then
	as_root pacman -S --needed --noconfirm chromium ttf-liberation
elif has apk; then
	as_root apk add chromium font-liberation
elif has zypper; then
	as_root zypper --non-interactive install chromium
fi
has_full || { say "Chrome could not be installed here. Install Chrome, Chromium or Edge yourself, then try again."; exit 1; }
