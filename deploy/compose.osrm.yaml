# Plans on real roads. Save your region's map as osrm/map.osm.pbf, then:
# docker compose -f compose.yaml -f compose.osrm.yaml up --build
x-roads: &roads
  environment:
    WELLWORN_OSRM_URL: http://osrm:5000

services:
  service: *roads
  worker: *roads

  osrm:
    image: ghcr.io/project-osrm/osrm-backend:v6.0.0
    restart: unless-stopped
    init: true
    # At any lower level, OSRM logs each query, and with it your customers' places.
    command: [sh, /maps/start.sh, /maps/map.osm.pbf, /opt/car.lua, /data, --verbosity=WARNING]
    volumes:
      - ./osrm:/maps:ro
      - osrm:/data

volumes:
  osrm:
