#!/bin/sh
# Starts the repository's services, if it has any, and says whether they are up.
set -eu

[ -e services ] || exit 0
sh services start
sh services status
