#!/bin/sh
# start.sh MAP PROFILE FOLDER [OPTION...]
# Serves an OpenStreetMap file with osrm-routed, which gets the options. The files that OSRM prepares from the map
# are kept in FOLDER, and made again only when the map, the profile or OSRM itself has changed.
set -eu
map=$1 profile=$2 folder=$3
shift 3

if [ ! -f "$map" ]; then
    echo "There is no map at $map. See 'Roads' in docs/operations.md." >&2
    exit 1
fi
name=$(basename "$map")
dataset=$folder/${name%.osm*}.osrm
wanted="$(osrm-routed --version) $(cat "$map" "$profile" | cksum)"

if [ "$(cat "$folder/prepared" 2>/dev/null)" != "$wanted" ]; then
    rm -f "$folder/prepared"
    ln -sf "$map" "$folder/$name" # OSRM writes beside its input, and the map's own folder is read-only.
    osrm-extract --profile "$profile" "$folder/$name"
    osrm-contract "$dataset"
    echo "$wanted" >"$folder/prepared"
fi
exec osrm-routed "$dataset" "$@"
