import pytest

from wellworn.errors import TooLargeError
from wellworn.sites.settings import MAX_SETTINGS_BYTES, FileLayout, SiteSettings


def test_settings_begin_a_site_have_a_limit_and_go_with_the_site(any_store):
    settings = SiteSettings(depot="52, 5", layouts=[FileLayout(headings=["Paino"], columns={"Paino": "demand"})])
    any_store.site_settings.put("north", SiteSettings(speed=8))
    any_store.site_settings.put("north", settings)
    with pytest.raises(TooLargeError):
        any_store.site_settings.put("north", SiteSettings(depot="1" * MAX_SETTINGS_BYTES))
    assert any_store.site_settings.get("north") == settings
    assert [(site.site, site.days) for site in any_store.sites.all()] == [("north", 0)]

    any_store.sites.delete("north")
    assert any_store.site_settings.get("north") == SiteSettings()
