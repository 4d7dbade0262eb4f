#!/bin/bash
# Unpacks the Java runtime on standard input as $target, once it has the SHA-256 $digest and runs on this host.
set -e
cd
umask 077
mkdir -p "${target?}.drafts"
draft=$(mktemp -d "$target.drafts/XXXXXX")
trap 'rm -rf "$draft"; rmdir "$target.drafts" 2>/dev/null || true' EXIT
cat >"$draft/archive"
[[ $(sha256sum <"$draft/archive") == "${digest?}  -" ]] || { echo "it arrived with another digest than it was sent with" >&2 && exit 1; }
mkdir "$draft/java"
tar -xzf "$draft/archive" -C "$draft/java" --no-same-owner
env -u JAVA_TOOL_OPTIONS -u JDK_JAVA_OPTIONS -u _JAVA_OPTIONS "$draft/java/bin/java" -Xmx32m -XX:+UseSerialGC \
  -XX:CompressedClassSpaceSize=64m -XX:-UsePerfData -version >&2
# Hosts that share a home directory may do this at the same time.
mv -T "$draft/java" "$target" 2>/dev/null || [[ -e $target/bin/java ]]
