#!/bin/sh
# Installs what `make apk` needs on Debian 12, without Google's SDK. Run it as root; a second run does nothing.
set -eu

jars=${ANDROID_JARS:-/usr/local/share/tensorloc-android}
packages="default-jdk-headless make aapt android-framework-res zipalign apksigner dexdump"
# For the tests: the platform jar has only stubs, so they take Android's org.json and rewrite the rest with ASM.
packages="$packages libandroid-json-java libasm-java"

missing=
for package in $packages; do
    dpkg-query -Wf '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done

has_jars() { test -s "$jars/android.jar" && test -s "$jars/dx.jar"; }
if [ -z "$missing" ] && has_jars; then exit 0; fi

apt-get -qq update
[ -z "$missing" ] || DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
if has_jars; then exit 0; fi

# The platform's classes and the dexer were last in Debian 11. They come from this machine's own mirror,
# through a private apt state, so the system's sources stay as they are.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
[ -n "$mirror" ] || { echo "apt has no Debian mirror; use the Android SDK instead (docs/android.md)" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 777 "$work"
cd "$work"
mkdir -p lists/partial cache none
echo "deb $mirror bullseye main" >sources.list
bullseye() {
    apt-get -qq -o Dir::Etc::sourcelist="$work/sources.list" -o Dir::Etc::sourceparts="$work/none" \
        -o Dir::State::lists="$work/lists" -o Dir::Cache="$work/cache" "$@"
}
bullseye update
bullseye download libandroid-23-java=6.0.1+r72-6 dalvik-exchange=10.0.0+r36-1
sha256sum --check --quiet <<SUMS
8af1b6df556971dda0a6da3536ea526a838e0c363afcdd454213d8bce94793e3  $(ls libandroid-23-java_*.deb)
8fc128db7c27253d963eb9b33de79b197162a4749d2ba69019b2fd0664cbd7fe  $(ls dalvik-exchange_*.deb)
SUMS
for deb in *.deb; do dpkg -x "$deb" unpacked; done
install -D -m 644 unpacked/usr/share/java/com.android.android-23.jar "$jars/android.jar"
install -D -m 644 unpacked/usr/share/java/com.android.dx.jar "$jars/dx.jar"
