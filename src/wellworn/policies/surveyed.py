"""A day that is learned from is made ready for the search once, however many plans and steps are asked of it."""

from weakref import WeakKeyDictionary

from wellworn.problem.day import Day, instance_of
from wellworn.search.search import Search

_searches: WeakKeyDictionary[Day, Search] = WeakKeyDictionary()


def surveyed(day: Day) -> Search:
    if day not in _searches:
        search = Search(instance_of(day))
        search.survey()
        _searches[day] = search
    return _searches[day]
