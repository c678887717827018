"""A league's own defaults."""

from sqlmodel import Session, select

from mules_league.settings import Settings
from mules_league.store.tables import Config


def settings_of(session: Session) -> Settings:
    return Settings().having({row.key: row.value for row in session.exec(select(Config))})


def change_setting(session: Session, key: str, value: object) -> None:
    session.merge(Config(key=key, value=value))
