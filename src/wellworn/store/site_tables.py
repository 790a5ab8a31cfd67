"""The SQL tables of sites. Every change here needs a migration in `wellworn_migrations`."""

import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from wellworn.store.tables import SqlRow


class SiteRow(SqlRow):
    """Its two tokens are random, so that a site that is deleted and begun again repeats neither."""

    __tablename__ = "sites"

    name: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[str]  # Changes whenever its days do.
    erasures: Mapped[str]  # Changes whenever something is deleted from them.
    reviewed: Mapped[str | None]  # What `review` is about.
    review: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # Figures for the metrics, which name no customer.


class DrivenDayRow(SqlRow):
    __tablename__ = "driven_days"
    __table_args__ = (Index("ix_driven_days_in_order", "site", "date", "recorded_at", "id"),)

    site: Mapped[str] = mapped_column(ForeignKey("sites.name"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)  # A digest of the day as it was recorded.
    date: Mapped[datetime.date]
    recorded_at: Mapped[datetime.datetime]
    stops: Mapped[int]
    routes: Mapped[int]
    nearness: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # Of the plan that was made for it, if any.


class DrivenBodyRow(SqlRow):
    """A driven day itself. Apart, so that a site's days are listed and counted quickly."""

    __tablename__ = "driven_bodies"

    site: Mapped[str] = mapped_column(ForeignKey("sites.name"), primary_key=True)
    day_id: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class SitePlanRow(SqlRow):
    """One of a site's latest plans, to be compared with what is driven."""

    __tablename__ = "site_plans"

    site: Mapped[str] = mapped_column(ForeignKey("sites.name"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    date: Mapped[datetime.date | None]
    outline: Mapped[bytes]


class SiteSettingsRow(SqlRow):
    __tablename__ = "site_settings"

    site: Mapped[str] = mapped_column(ForeignKey("sites.name"), primary_key=True)
    settings: Mapped[dict[str, Any]] = mapped_column(JSON)  # A `SiteSettings`.
