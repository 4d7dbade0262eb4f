#!/bin/bash
# Fetches an image or builds an environment in $folder, unless that has been done. Its arguments are what to install
# and the program to do it with. Standard input has the specification.
set -euo pipefail
what=$1 program=$2 folder=$3
spec=$(cat)
mkdir -p "${folder%/*}"
# The lock is inherited, so a build that outlives its agent still keeps others out.
exec 9>>"$folder.lock"
flock 9

has_image() { "$program" image inspect "$spec" &>/dev/null 9>&-; }

# Each host has a store of its own for these, which it fills from the site's archive if there is one.
if [[ $what == engine* ]]; then
  has_image || { [[ -e $folder/ready ]] && "$program" load --input "$folder/image.tar" 9>&-; } || "$program" pull "$spec" 9>&-
  [[ $what == engine-archive ]] || exit 0
fi

[[ -e $folder/ready ]] && exit
[[ $what == NAME ]] || rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
case $what in
  engine-archive) "$program" save --output image.tar "$spec" 9>&- ;;
  sif) "$program" pull --disable-cache image.sif "$spec" ;;
  PACKAGES)
    mapfile -t packages <<<"$spec"
    "$program" create --yes --prefix "$folder/env" "${packages[@]}"
    ;;
  TEXT_FILE)
    echo "$spec" >packages.txt
    "$program" create --yes --prefix "$folder/env" --file packages.txt
    ;;
  YAML_FILE)
    echo "$spec" >environment.yaml
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$program" env create --prefix "$folder/env" --file environment.yaml
    ;;
  NAME)
    [[ $spec == /* ]] && option=--prefix || option=--name
    prefix=$("$program" run "$option" "$spec" printenv CONDA_PREFIX | grep . | tail -n 1)
    [[ -d $prefix/conda-meta ]] || { echo "there is no such environment" >&2 && exit 1; }
    # It is the user's, who may move it, so each run looks for it again.
    [[ ./env -ef $prefix ]] || ln -sfn "$prefix" env
    exit
    ;;
esac
touch ready
