# shellcheck shell=bash
# The Montage programs, with the checks that they leave out: several exit 0 after skipping an input, and
# others exit 1 when there is merely nothing to do. An empty .fits file stands for an image with no pixels.

fail() {
  echo "$*" >&2
  exit 1
}

# attempt EXCUSES COMMAND...: returns 1 if the command fails with a message that matches EXCUSES.
# Any other failure ends the task. The message stays in $report.
attempt() {
  local excuses=$1 status=0
  shift
  report=$("$@") || status=$?
  echo "$report"
  if ((status == 0)) && [[ $report == *'stat="OK"'* ]]; then return 0; fi
  if ((status <= 1)) && [[ $report =~ $excuses ]]; then return 1; fi
  fail "$1 failed with status $status: $report"
}

no_pixels() {
  : >"$1"
  : >"${1%.fits}_area.fits"
}

count_rows() {
  awk '!/^[\\|]/ { rows++ } END { print rows + 0 }' "$1"
}

# project RAW PROJECTED REGION HDU
project() {
  local outside='No overlap|All pixels are blank'
  attempt "$outside|for fast reprojection|plane-to-plane" mProjectPP -h "$4" "$1" "$2" "$3" && return
  # mProject takes every projection and coordinate system, but is much slower. Its -h does not work.
  [[ ! $report =~ $outside ]] && attempt "$outside" mProject "${1}[$4]" "$2" "$3" && return
  no_pixels "$2"
}

# difference PLUS MINUS DIFF REGION
difference() {
  if [[ -s $1 && -s $2 ]] && attempt "Images don't overlap|All pixels are blank" mDiff "$@"; then return; fi
  no_pixels "$3"
}

# fit_plane DIFF FIT: a sliver, whose plane is undefined, drops its pair.
fit_plane() {
  if [[ -s $1 ]] && attempt 'Too few pixels|Singular Matrix' mFitplane "$1" >"$2" && ! grep -Eq '=-?(nan|inf)' "$2"; then
    return
  fi
  echo dropped >"$2"
}

# concat_fits PAIRS FOLDER TABLE
concat_fits() {
  local plus minus fit verdict
  head -n 1 "$1" >kept.tbl
  while read -r plus minus fit; do
    read -r verdict <"$2/$fit"
    if [[ $verdict != dropped ]]; then printf ' %7d %7d %-20s\n' "$plus" "$minus" "$fit"; fi
  done < <(tail -n +2 "$1") >>kept.tbl
  mConcatFit kept.tbl "$3" "$2"
  (($(count_rows "$3") == $(count_rows kept.tbl))) || fail "mConcatFit left out some of the fits"
}

# model_background IMAGES FITS CORRECTIONS: an image that is in no fit gets a correction of zero.
model_background() {
  : >modelled.tbl
  if (($(count_rows "$2") > 0)); then mBgModel "$1" "$2" modelled.tbl; fi
  awk '
    BEGIN { print "|   id   |      a       |      b       |      c       |" }
    /^[\\|]/ { next }
    FILENAME == ARGV[1] { a[$1] = $2; b[$1] = $3; c[$1] = $4; next }
    FILENAME == ARGV[2] { fitted[$1]; fitted[$2]; next }
    !($1 in c) && !($1 in fitted) { a[$1] = b[$1] = c[$1] = "0" }
    (a[$1] b[$1] c[$1]) !~ /^[-+.0-9e]+$/ { exit 1 }
    { printf " %8s %14s %14s %14s \n", $1, a[$1], b[$1], c[$1] }
  ' modelled.tbl "$2" "$1" >"$3" || fail "mBgModel gave some image no usable correction"
}

# name_corrections CORRECTIONS NAMES TABLE
name_corrections() {
  paste <(awk -v OFS='\t' 'NR == 1 { print "id", "a", "b", "c"; next } { print $1, $2, $3, $4 }' "$1") \
    <(cut -f 2 "$2") >"$3"
}

# correct PROJECTED CORRECTED IMAGES CORRECTIONS ID
correct() {
  grep -Eq "^ +$((10#$5)) " "$4" || fail "$4 has no correction for image $5"
  if [[ -s $1 ]]; then mBackground -t "$1" "$2" "$3" "$4"; else no_pixels "$2"; fi
}

# coadd OPTIONS HEADER SUM FILE...: the files may include the images' areas.
coadd() {
  local header=$2 sum=$3 options file images=()
  read -ra options <<<"$1"
  for file in "${@:4}"; do
    [[ -e $file ]] || fail "$file is missing"
    if [[ -s $file && $file != *_area.fits ]]; then images+=("$file"); fi
  done
  if ((${#images[@]} == 0)); then
    no_pixels "$sum"
    return
  fi
  { printf '|%-40s|\n' fname char && printf ' %-40s \n' "${images[@]}"; } >parts.lst
  mImgtbl -t parts.lst . parts.tbl
  (($(count_rows parts.tbl) == ${#images[@]})) || fail "mImgtbl could not read all of ${images[*]}"
  mAdd "${options[@]}" parts.tbl "$header" "$sum"
}

# shrink TILE SHRUNK FACTOR COLUMNS ROWS: mShrink gets its last row wrong, which would draw a line across the
# mosaic. That row lies in the tile's margin, and only the ROWS below it are kept.
shrink() {
  if [[ -s $1 ]]; then
    mShrink "$1" whole.fits "$3"
    mSubimage -p whole.fits "$2" 0 0 "$4" "$5"
  else
    : >"$2"
  fi
}
