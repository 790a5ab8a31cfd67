"""What a column of stops or of vehicles can hold, and the names that people give such columns."""

from dataclasses import dataclass
from enum import Enum, auto

from wellworn.formats.spreadsheet.units import LOAD_UNITS, METRES_IN, SECONDS_IN

NOTES = "notes"
IGNORE = "ignore"

_TIME_OF_DAY = ("hh:mm", "h", "min", "s", "days", "12h", "24h", "day-first", "month-first")
_DURATION = (*SECONDS_IN, "mm:ss", "hh:mm")
_PLACE = ("lat,lon", "lon,lat")


class Holds(Enum):
    """What the one number of a rule is. `MINUTES` and `HOURS` are lengths of time, by how long they usually are."""

    MINUTES = auto()
    HOURS = auto()
    COUNT = auto()
    FACTOR = auto()
    COST = auto()
    WAGE = auto()


@dataclass(frozen=True)
class Field:
    """`names` have no spaces, accents or punctuation; the first is the best. `guesses` hold only if the cells fit."""

    label: str
    names: str = ""
    guesses: str = ""
    units: tuple[str, ...] = ()
    is_repeated: bool = False
    holds: Holds | None = None


MEASURES = {
    "weight": "weight wt wgt mass kg kgs lbs gewicht poids peso gewichtkg payload nutzlast laadvermogen"
    " waga masa hmotnost vikt vekt vægt",
    "volume": "volume vol cube cbm m3 volumen objetosc cubagem",
    "pallets": "pallets pallet palletspaces paletten palettes palets palety paletes bancali rollcages",
    "items": "quantity quantities qty parcels packages boxes pieces pcs items articles cases cartons crates totes"
    " colli colis bultos menge aantal quantite cantidad quantita quantidade pakete kisten cajas dozen ilosc paczki",
}
"""The names of what a load is counted in."""

_MEASURE_NAMES = " ".join(MEASURES.values())
LATITUDE = "lat latitude breitengrad latitud latitudine breedtegraad lattitude"
LONGITUDE = "lon lng longitude langengrad laengengrad longitud longitudine lengtegraad"
PICKUP = (
    "pickup pickups collect collection return returns backhaul abholung retoure retour ruckgabe leergut ophalen"
    " ophaling enlevement collecte ramasse recogida recoleccion ritiro coleta recolha odbior"
)
_LATITUDE = f"{LATITUDE} breite szerokosc szerokoscgeograficzna"
_LONGITUDE = f"{LONGITUDE} long lange laenge długosc długoscgeograficzna"
_COORDINATES = "latlon latlng latlong latitudelongitude lonlat lnglat longlat longitudelatitude"
_OPENS = (
    "start starts from open opens opening begin earliest early after ready von ab beginn fruheste van vanaf debut"
    " desde inicio dalle od"
)
_CLOSES = (
    "end ends to until till close closes closing finish latest late before by due bis ende spateste tot eind einde fin"
    " hasta alle ate fim do"
)
_WINDOW = (
    "window windows timewindow tw slot timeslot zeitfenster fenster tijdvenster tijdvak creneau ventana janela"
    " ventanahoraria franjahoraria venstertijd venster finestra oknoczasowe"
)
_SKILLS = "skills skill requiredskills skillsrequired specialtynames specialties"


def each(prefixes: str, names: str) -> str:
    return " ".join(prefix + name for prefix in prefixes.split() for name in names.split())


def _either_way(these: str, those: str) -> str:
    return f"{each(these, those)} {each(those, these)}"


def _window_end(sides: str, of: str) -> str:
    """Like `window start`, `start of window` and `earliest arrival time`."""
    return f"{_either_way(sides, of)} {each(each(of, sides), 'time')} {each(sides, each('time', of))}"


CUSTOMER_NAMES = (
    f"{each('customer client cust account', 'id no nr number code ref')} kundennummer kundennr klantnummer klantnr"
    " codeclient idcliente customer client kunde klant cliente klient customername clientname kundenname klantnaam"
)
ZONE_NAMES = (
    "zone zoneid zona district territory area round gebiet bezirk wijk secteur"
    " postcode postalcode zip zipcode plz postleitzahl codepostal codigopostal cap cep kodpocztowy"
)
"""Of several such columns, the one whose name comes first is taken."""

_DEPOT = "depot warehouse hub store origin origen almacen lager"
_TIME = "time datetime timestamp hour arrival arrivaltime zeit uhrzeit tijd heure hora ora godzina"

STOP_FIELDS = {
    "id": Field(
        "Id",
        "id stopid orderid deliveryid jobid customerid clientid locationid nodeid reference ref stop order"
        " ordernumber orderno customernumber customerno custno node code name stopname customername customer client"
        " label number no nr",
        each("order delivery stop job shipment consignment tracking", "id number no nr num ref reference code")
        + " customercode custid auftrag auftragsnummer auftragsnr bestellnummer kundennummer kundennr kunde"
        " ordernummer klant naam commande pedido cliente nom nombre ordine"
        " zamowienie nrzamowienia ncommande",
    ),
    "lat": Field("Latitude", _LATITUDE),
    "lon": Field("Longitude", _LONGITUDE),
    "place": Field(
        "Coordinates",
        _COORDINATES,
        "place location coordinates coordinate coords coord position gps geo geolocation geocode geometry geom wkt"
        " point geopoint koordinaten standort locatie coordinaten coordonnees coordenadas maplink",
        _PLACE,
    ),
    "x": Field("x", "x xcoord xcoordinate coordx easting", "coordinatex"),
    "y": Field("y", "y ycoord ycoordinate coordy northing", "coordinatey"),
    "demand": Field(
        "Load to deliver",
        f"demand demands load size amount units {_MEASURE_NAMES}",
        "bedarf demanda demande",
        (*LOAD_UNITS,),
        True,
    ),
    "collect": Field(
        "Load to collect",
        "collect",
        f"{PICKUP} {_either_way(PICKUP, f'demand load amount {_MEASURE_NAMES}')}",
        (*LOAD_UNITS,),
        True,
    ),
    "kind": Field("Delivery or pickup"),
    "status": Field("Cancelled or not"),
    "service": Field(
        "Time at the stop",
        "service servicetime serviceduration duration stoptime timeonsite dwelltime",
        "dwell stay timeatstop onsite visittime unloadtime unloadingtime unloading handlingtime servicezeit standzeit"
        " dauer aufenthalt entladezeit servicetijd lostijd stoptijd duur duree tempsdeservice"
        " dureedarret duracion tiempodeservicio czasrozładunku",
        _DURATION,
        holds=Holds.MINUTES,
    ),
    "window": Field(
        "Time window",
        "window timewindow tw deliverywindow timeslot",
        f"{_WINDOW} timewindows time times hours openinghours openingtimes businesshours timeframe lieferzeit"
        " offnungszeiten levertijd horario horaires plagehoraire fasciaoraria",
        _TIME_OF_DAY,
        True,
    ),
    "earliest": Field(
        "Window opens",
        "earliest earliesttime earliestarrival windowstart windowfrom timewindowstart twstart twearly"
        " ready readytime open opens opentime start starttime from timefrom",
        f"{_OPENS} notbefore fruhestens {_window_end(_OPENS, f'{_WINDOW} {_TIME}')}",
        _TIME_OF_DAY,
        True,
    ),
    "latest": Field(
        "Window closes",
        "latest latesttime latestarrival windowend windowto timewindowend twend twlate"
        " due duedate duetime deadline close closes closetime end endtime to timeto until",
        f"{_CLOSES} notafter spatestens {_window_end(_CLOSES, f'{_WINDOW} {_TIME}')}",
        _TIME_OF_DAY,
        True,
    ),
    "date": Field(
        "Date of the window",
        guesses="date deliverydate servicedate visitdate startdate datum lieferdatum leverdatum fecha datedelivraison"
        " fechadeentrega fechaentrega data datadeentrega datadiconsegna datadostawy deliveryday day weekday liefertag"
        " wochentag",
        units=("day-first", "month-first"),
    ),
    "priority": Field("Priority", "priority prio", "prioritat prioriteit priorite prioridad"),
    "skills": Field("Skills needed", _SKILLS, is_repeated=True),
    "vehicles": Field("Allowed vehicles", "vehicles vehicle vehicleid allowedvehicles", "fahrzeug voertuig vehicule"),
    "pickup_at": Field("Picked up at (a stop's id)", "pickupat", "pickupid pickupstop"),
    "setup": Field("Setup time", "setup setuptime", "setupduration parkingtime", _DURATION, holds=Holds.MINUTES),
    "release": Field("Ready at the depot", "release releasetime", "releasedate", _TIME_OF_DAY),
    "late_cost": Field("Cost of being late", "latecost", "latenesscost latepenalty", (*SECONDS_IN,), holds=Holds.COST),
    "skip_cost": Field(
        "Cost of leaving it out",
        "skipcost",
        "skippenalty dropcost droppenalty outsourcingcost couriercost",
        holds=Holds.COST,
    ),
    "customer": Field("Customer, from day to day"),
    "zone": Field("Zone"),
    "depot": Field("The depot that serves it", guesses="depot depotid depotname warehouse"),
    "depot_lat": Field("The depot's latitude", guesses=each(_DEPOT, _LATITUDE)),
    "depot_lon": Field("The depot's longitude", guesses=each(_DEPOT, _LONGITUDE)),
    NOTES: Field(
        "Notes",
        "orderdate ordertime customerdate auftragsdatum shipto deliverto deliveryto totaltime totalduration",
        is_repeated=True,
    ),
    IGNORE: Field("Leave out", is_repeated=True),
}

_SHIFT = "shift work working workinghours window timewindow tw available availability schicht arbeitszeit dienst"
_BREAK = "break lunch lunchbreak pause pauze"
_MAX = "max maximum"
_SIDES = {"start": "start home origin", "end": "end", "depot": "depot warehouse hub store"}
_COST = "cost costs rate kosten costo coste custo cout"
_COST_PER = f"{_COST} {each(_COST, 'per pro por par al')}"

VEHICLE_FIELDS = {
    "id": Field(
        "Id",
        "id vehicleid vehicle name vehiclename van truck plate licenseplate numberplate registration code vehiclecode"
        " fahrzeug kennzeichen voertuig kenteken vehicule vehiculo veicolo veiculo pojazd matricula"
        " driver drivername type vehicletype",
        "vehicleno vehiclenumber",
    ),
    "count": Field(
        "Count",
        "count number available quantity qty howmany anzahl aantal",
        "vehicles vans trucks amount units menge cantidad quantite quantita quantidade ilosc liczba"
        " active inservice inuse aktiv verfugbar beschikbaar disponible",
    ),
    "status": Field("Out of service or not"),
    "capacity": Field(
        "Capacity",
        "capacity capacities kapazitat capaciteit capacite capacidad capacita capacidade portata ładownosc chargeutile "
        f"{each(_MAX, 'load capacity')}",
        f"load {_MEASURE_NAMES} {_either_way(f'capacity cap {_MAX}', f'load {_MEASURE_NAMES}')}",
        (*LOAD_UNITS,),
        True,
    ),
    "window": Field(
        "Shift", "shift", f"{_SHIFT} hours shifthours shifttime turno horario jornada horaires werktijd", _TIME_OF_DAY
    ),
    "earliest": Field(
        "Shift starts", guesses=f"{_OPENS} earlieststart {_window_end(_OPENS, f'{_SHIFT} {_TIME}')}", units=_TIME_OF_DAY
    ),
    "latest": Field(
        "Shift ends", guesses=f"{_CLOSES} latestend {_window_end(_CLOSES, f'{_SHIFT} {_TIME}')}", units=_TIME_OF_DAY
    ),
    "max_duration": Field(
        "Longest route", each(_MAX, "duration time hours totaltime worktime"), units=_DURATION, holds=Holds.HOURS
    ),
    "max_distance": Field("Longest distance", each(_MAX, "distance km miles totaldistance"), "range", (*METRES_IN,)),
    "max_stops": Field("Most stops", each(_MAX, "stops orders ordercount jobs tasks"), holds=Holds.COUNT),
    "max_trips": Field("Most trips", each(_MAX, "trips"), "trips", holds=Holds.COUNT),
    "reload_time": Field("Time to reload", "reloadtime reload", units=_DURATION, holds=Holds.MINUTES),
    "skills": Field("Skills", _SKILLS, is_repeated=True),
    "speed_factor": Field("Speed factor", "speedfactor", holds=Holds.FACTOR),
    "fixed_cost": Field(
        "Fixed cost",
        "fixedcost fixedcosts costfixed costperday fixkosten costofijo costefijo coutfixe",
        holds=Holds.COST,
    ),
    "distance_cost": Field(
        "Cost of distance",
        f"distancecost costperunitdistance {each(_COST_PER, 'km mile')}",
        units=(*METRES_IN,),
        holds=Holds.COST,
    ),
    "time_cost": Field(
        "Cost of time",
        f"timecost costperunittime {each(_COST_PER, 'h hour minute stunde uur heure hora')}",
        units=(*SECONDS_IN,),
        holds=Holds.WAGE,
    ),
    "overtime_after": Field(
        "Overtime after",
        "overtimeafter overtimefrom regularhours normalhours uberstundenab",
        units=_DURATION,
        holds=Holds.HOURS,
    ),
    "overtime_cost": Field(
        "Extra cost of overtime",
        each("overtime", "cost surcharge premium extra"),
        units=(*SECONDS_IN,),
        holds=Holds.WAGE,
    ),
    "min_paid": Field(
        "Paid for at least",
        f"{each('min minimum', 'paid paidtime hours')} guaranteedhours",
        units=_DURATION,
        holds=Holds.HOURS,
    ),
    "return_to_depot": Field("Returns to the depot", "returntodepot returns return roundtrip"),
    "break": Field("Break", f"{_BREAK} {each(_BREAK, 'duration length time')}", units=_DURATION, is_repeated=True),
    "break_window": Field("Break starts between", each(_BREAK, "window between"), "", _TIME_OF_DAY, True),
    "break_earliest": Field("Break starts from", _either_way(_BREAK, _OPENS), "", _TIME_OF_DAY, True),
    "break_latest": Field("Break starts by", _either_way(_BREAK, _CLOSES), "", _TIME_OF_DAY, True),
    **{
        f"{side}_{axis}": Field(
            f"{side.title()}: {axis}", _either_way(words, names) + (f" {names}" if side == "start" else "")
        )
        for side, words in _SIDES.items()
        for axis, names in (("lat", _LATITUDE), ("lon", _LONGITUDE), ("x", "x"), ("y", "y"))
    },
    **{
        f"{side}_place": Field(side.title(), guesses=each(words, f"place location {_COORDINATES}"), units=_PLACE)
        for side, words in _SIDES.items()
    },
    "depot": Field("Its depot's name", guesses="depot depotid depotname homedepot warehouse hub base"),
    IGNORE: Field("Leave out", is_repeated=True),
}
