"""What a column of visits can hold, and the names that telematics systems give such columns."""

from dataclasses import replace

from wellworn.formats.spreadsheet.fields import (
    CUSTOMER_NAMES,
    IGNORE,
    STOP_FIELDS,
    ZONE_NAMES,
    Field,
    each,
)
from wellworn.formats.spreadsheet.vocabulary import Vocabulary

_STAMP = ("hh:mm", "s", "days", "day-first", "month-first")
_WHEN = "time at datetime date timestamp zeit tijd utc local timeutc timelocal"
_ARRIVAL = (
    "arrival arrived arrive entry entered checkin ankunft ankunfts aankomst arrivee llegada arrivo chegada przyjazd"
)
_DEPARTURE = "departure departed depart exit left checkout abfahrt abfahrts vertrek salida partenza saida odjazd wyjazd"
_VEHICLE = "vehicle van truck asset fahrzeug voertuig vehicule vehiculo veicolo veiculo pojazd"
_WINDOW = "window timewindow tw slot zeitfenster"

VISIT_FIELDS = {
    "date": replace(STOP_FIELDS["date"], names="date routedate tripdate tourdate"),
    "vehicle": Field(
        "Vehicle",
        f"{each(_VEHICLE, 'id')} {_VEHICLE} {each(_VEHICLE, 'name no number code')} plate licenseplate numberplate"
        " registration reg kennzeichen kenteken matricula immatriculation device devicename driverid driver drivername"
        " fahrer chauffeur conductor kierowca",
    ),
    "unit": Field("Which of the vehicle's count"),
    "route": Field("Route", f"route tour {each('route tour', 'id no nr number name')} ruta tournee"),
    "trip": Field("Trip"),
    "sequence": Field(
        "Position on the route", "sequence seq stopno stopnumber stoporder reihenfolge volgorde secuencia"
    ),
    "id": Field("Order", f"id order {each('order job shipment', 'id no number')} auftrag pedido"),
    "customer": Field(
        "Customer",
        f"{CUSTOMER_NAMES} locationid siteid stopid locationname sitename stopname site geofence poi stop name",
    ),
    "zone": Field("Zone", ZONE_NAMES),
    "kind": Field("Depot or not", "type stoptype visittype locationtype"),
    "status": Field("Cancelled or not", "status"),
    "arrival": Field(
        "Arrived",
        f"{_ARRIVAL} {each(_ARRIVAL, _WHEN)} timein ata heurearrivee horallegada",
        "start starttime begin beginn time timestamp datetime",
        _STAMP,
    ),
    "departure": Field(
        "Left",
        f"{_DEPARTURE} {each(_DEPARTURE, _WHEN)} timeout atd heuredepart horasalida",
        "end endtime ende completed completedat",
        _STAMP,
    ),
    "stay": Field(
        "Recorded time at the stop",
        "stay duration dwell dwelltime timeonsite stoptime standzeit dauer duur duree duracion",
        units=STOP_FIELDS["service"].units,
    ),
    "service": replace(
        STOP_FIELDS["service"], names="service servicetime plannedservice plannedservicetime", guesses=""
    ),
    "window": replace(STOP_FIELDS["window"], guesses=_WINDOW),
    "earliest": replace(STOP_FIELDS["earliest"], names=f"earliest {each(_WINDOW, 'start from von')}", guesses=""),
    "latest": replace(STOP_FIELDS["latest"], names=f"latest {each(_WINDOW, 'end to bis')}", guesses=""),
    **{field: STOP_FIELDS[field] for field in ("lat", "lon", "place", "x", "y", "demand", IGNORE)},
}
VISITS = Vocabulary(VISIT_FIELDS, "actual real recorded stop visit delivery gps total of the de d ist", IGNORE)
