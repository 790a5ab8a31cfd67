import pytest
from sqlalchemy import select

from tests.support.driven import customers_on, date_of, driven_day
from wellworn.errors import ConflictError, NotFoundError
from wellworn.sites import history as histories
from wellworn.store import site_days, sites
from wellworn.store.site_tables import DrivenBodyRow, DrivenDayRow, SitePlanRow, SiteRow
from wellworn.store.store import Store


def dates(history):
    return [(day.date - date_of(0)).days for day in history.days]


def test_days_come_back_in_the_order_of_their_dates_and_equal_ones_once(any_store):
    recorded = [any_store.sites.record("north", driven_day(number)) for number in (2, 0, 1, 0)]
    any_store.sites.record("south", driven_day(5))
    assert [is_new for _, is_new in recorded] == [True, True, True, False]
    assert recorded[3][0] == recorded[1][0]
    assert dates(any_store.sites.history("north")) == [0, 1, 2]
    assert dates(any_store.sites.history("north", date_of(2))) == [0, 1]
    assert len(any_store.sites.history("nowhere")) == 0
    assert [(each.site, each.days, each.stops) for each in any_store.sites.all()] == [("north", 3, 12), ("south", 1, 4)]


def test_another_process_sees_each_change_at_once_and_reads_a_day_only_once(any_store):
    with Store(any_store.settings) as other:
        first_id, _ = any_store.sites.record("north", driven_day(0))
        before = other.sites.history("north")
        assert other.sites.history("north", date_of(9)) is before
        any_store.sites.record("north", driven_day(1))
        assert other.sites.history("north").days[0] is before.days[0]
        any_store.sites.delete_customer("north", "bob")
        assert [customers_on(day) for day in other.sites.history("north").days] == [[["ann"], ["cy", "di"]]] * 2
        any_store.sites.delete_day("north", first_id)
        assert dates(other.sites.history("north")) == [1]
        any_store.sites.delete("north")
        assert len(other.sites.history("north")) == 0


def test_a_deleted_customer_leaves_only_its_own_site(store):
    for site in "north", "south":
        store.sites.record(site, driven_day(0))
    store.sites.record("north", driven_day(1, [["bob"]]))
    assert store.sites.delete_customer("north", "bob") == 2
    (day,) = store.sites.whole_history("north").days
    assert day.customers == ("", "ann", "cy", "di")
    assert len(day.coordinates) == 4
    assert "bob" in store.sites.history("south").days[0].customers
    assert store.sites.delete_customer("north", "bob") == 0


def test_a_deleted_site_leaves_no_row(any_store, monkeypatch):
    monkeypatch.setattr(sites, "_DAYS_AT_ONCE", 2)
    for number in range(5):
        any_store.sites.record("north", driven_day(number))
    any_store.sites.delete("north")
    with any_store.database.read() as session:
        assert not any(session.scalar(select(table)) for table in (SiteRow, DrivenDayRow, DrivenBodyRow, SitePlanRow))
    for site in "north", "nul\0":
        with pytest.raises(NotFoundError):
            any_store.sites.delete(site)


@pytest.mark.parametrize(("limit", "value"), [("KEPT_DAYS", 3), ("KEPT_STOPS", 13)])
def test_past_a_limit_the_oldest_dates_go(any_store, monkeypatch, limit, value):
    monkeypatch.setattr(site_days, limit, value)
    for number in 3, 1, 4, 0, 2:
        any_store.sites.record("north", driven_day(number))
    assert dates(any_store.sites.whole_history("north")) == [2, 3, 4]


def test_a_plan_draws_on_the_latest_stops_before_its_date(store, monkeypatch):
    monkeypatch.setattr(histories, "REMEMBERED_STOPS", 8)
    for number in range(5):
        store.sites.record("north", driven_day(number))
    assert dates(store.sites.history("north", date_of(4))) == [2, 3]
    assert dates(store.sites.whole_history("north").before(date_of(4))) == [2, 3]


def test_the_number_of_sites_is_limited(store, monkeypatch):
    monkeypatch.setattr(sites, "MAX_SITES", 1)
    store.sites.record("north", driven_day())
    with pytest.raises(ConflictError, match="limit"):
        store.sites.record("south", driven_day())
