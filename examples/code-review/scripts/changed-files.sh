#!/bin/sh
# Lists the files that HEAD changes since it left BASE, largest change first.
set -eu

changes=$(git diff --numstat --end-of-options "${1:?Usage: changed-files.sh BASE}...HEAD")
printf '%s\n' "$changes" | awk -F '\t' 'NF { print $1 + $2 "\t" $3 }' | sort -rn
