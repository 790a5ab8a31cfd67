"""Rows that are marked as pickups: their load is taken on there, and not unloaded."""

from wellworn.formats.base import Json
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.depot import DEPOT_WORDS
from wellworn.formats.spreadsheet.fields import NOTES
from wellworn.formats.spreadsheet.headings import parse_heading, without_accents
from wellworn.formats.spreadsheet.names import is_yes_or_no, yes_or_no
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.vocabulary import PICKUP_WORDS, Certainty

_PICKUPS = {*PICKUP_WORDS, "pu", "pick", "loading", "abholen", "laden", "afhalen", "chargement", "retiro"}
_DELIVERIES = (
    "d delivery deliver drop dropoff unloading service lieferung anlieferung zustellung liefern entladen levering"
    " leveren lossen bezorging livraison entrega consegna dostawa"
)
_KIND_WORDS = "type kind action activity task operation typ art auftragsart soort tipo operacion rodzaj"


def find_kinds(table: Table) -> None:
    """Under a heading such as `Shipping method`, a pickup may also be an order that the customer fetches."""
    if table.column("kind"):
        return
    for column in table.columns_of(NOTES):
        if column.certainty == Certainty.TOLD:
            continue
        words = {row: _word(cell) for row, cell in table.values(column).items()}
        is_kind = bool(column.words.intersection(_KIND_WORDS.split()))
        is_flag = bool(column.words & _PICKUPS) and all(map(is_yes_or_no, words.values()))
        is_kind = is_kind or set(words.values()) == {"p", "d"}
        pickups = [
            row
            for row, word in words.items()
            if is_flag or word in _PICKUPS or (is_kind and _names_a_pickup(table.cell(row, column)))
        ]
        others = {word for row, word in words.items() if row not in pickups} - DEPOT_WORDS
        is_plain = all(words[row] in (*_PICKUPS, "p") for row in pickups) and others <= set(_DELIVERIES.split())
        if pickups and is_kind and is_plain:
            column.field = "kind"
            return
        if pickups:
            doubt = f"{table.shown(pickups[0], column)} may say that the load is taken on there"
            table.ask(pickups[0], column, doubt, "kind", NOTES)


def turn_into_pickups(table: Table, stops: list[Json]) -> None:
    """The pickup of a pair takes on its delivery's load, so its own, which repeats that, goes."""
    paired = {stop.get("pickup_at") for stop in stops if stop.get("demand")} - {None}
    for row, is_pickup in table.read(table.column("kind"), _is_pickup).items():
        stop = stops[row]
        if is_pickup and "demand" in stop:
            load = stop.pop("demand")
            if stop.get("id") not in paired and stop.setdefault("collect", load) != load:
                table.fault(row, "this pickup has two loads: leave the one to deliver empty")


def _word(cell: str) -> str:
    return without_accents(cell[:20]).replace(" ", "").replace("-", "")


def _names_a_pickup(cell: str) -> bool:
    return _word(cell) in (*_PICKUPS, "p") or not _PICKUPS.isdisjoint(parse_heading(cell).words)


def _is_pickup(cell: str) -> bool:
    says_delivery = not {_word(cell), *parse_heading(cell).words}.isdisjoint([*DEPOT_WORDS, *_DELIVERIES.split()])
    if _names_a_pickup(cell) != says_delivery:
        return not says_delivery
    try:
        return yes_or_no(cell)
    except CellError:
        raise CellError("is not one of 'delivery' and 'pickup'") from None
