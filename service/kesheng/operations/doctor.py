"""Checks of an installation, each with what to do about it. None changes or downloads anything."""

import os
import shutil
import ssl
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from cryptography import x509
from sqlalchemy import exc
from sqlalchemy.orm import Session

from kesheng.accounts.providers.asking import ask, require_whole_setup
from kesheng.accounts.providers.base import callback_url
from kesheng.accounts.school import School
from kesheng.accounts.users import local_administrators
from kesheng.audio.microphone import Microphone
from kesheng.cases.channels import Channel, all_channels
from kesheng.cases.handlers import has_named_handlers
from kesheng.errors import KeshengError, NotFound
from kesheng.lectures.limits import MAX_LECTURE_BYTES
from kesheng.operations.metrics import read_backlog
from kesheng.opinion import installation
from kesheng.opinion.encoder_shelf import ENCODER, EncoderShelf, require_published_files
from kesheng.settings import Settings
from kesheng.speech.catalogue import TURBO, current_name, is_stopgap
from kesheng.speech.choice import name_on_disk, ranked_on_disk, standing_choice
from kesheng.speech.engines import require_gpu
from kesheng.speech.self_check import understands_mandarin
from kesheng.speech.shelf import SpeechShelf
from kesheng.store import school_values
from kesheng.store.connections import database_as_it_is
from kesheng.store.revisions import known_revisions, revision_of
from kesheng.store.schema import utc_now
from kesheng.transcription.recordings import SPARE_DISK_BYTES

LISTEN_S = 1.0
RENEW_WITHIN = timedelta(days=30)
LONG_WAIT_S = 15 * 60


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


class Finding(NamedTuple):
    verdict: Verdict
    found: str
    advice: str = ""


class Check(NamedTuple):
    run: Callable[[Settings], Finding]
    advice: str  # for when it raises


def examine(settings: Settings, name: str) -> Finding:
    check = CHECKS[name]
    try:
        return check.run(settings)
    except (KeshengError, OSError) as error:
        return Finding(Verdict.FAILED, str(error), check.advice)
    except exc.DatabaseError as error:
        return Finding(Verdict.FAILED, f"The database cannot be read: {error.orig}.", _RESTORE)


def _model(settings: Settings) -> Finding:
    folder = _model_on_disk(settings)
    if settings.device == "cuda":
        require_gpu()
    if not understands_mandarin(folder, settings.device):
        return Finding(Verdict.FAILED, f"{folder} fails the Mandarin self-check.", _GET_A_MODEL)
    if is_stopgap(folder.name):
        return Finding(Verdict.WARNING, f"{folder} is too weak to score a class.", _GET_A_MODEL)
    if current_name(folder.name) == TURBO and settings.device == "cpu":
        from kesheng.speech.forecast import forecast_turbo  # slow to import

        keeps_up, reason = forecast_turbo()
        if not keeps_up:
            return Finding(Verdict.WARNING, f"{folder} works, but {reason}", _GET_A_FASTER_MODEL)
    shelf = SpeechShelf(settings.models)
    choice = None if settings.model else standing_choice(shelf, settings.device)
    if choice and choice.is_fallback:
        return Finding(Verdict.WARNING, f"{folder} works, but is only a fallback.", _GET_A_MODEL)
    return Finding(Verdict.OK, f"{folder} passes the Mandarin self-check.")


def _model_on_disk(settings: Settings) -> Path:
    shelf = SpeechShelf(settings.models)
    if not (wanted := settings.model or _default_on_disk(shelf, settings.device)):
        raise NotFound(f"There is no speech model in {shelf.root}.")
    if (name := name_on_disk(shelf, wanted)) in shelf.names():
        return shelf.root / name
    if (folder := Path(wanted).expanduser()).is_dir():
        return shelf.find(folder.absolute(), shown_as=folder)
    raise NotFound(f"The speech model {wanted} is not on this machine.")


def _default_on_disk(shelf: SpeechShelf, device: str) -> str | None:
    choice = standing_choice(shelf, device)
    return choice.name if choice else next(iter(ranked_on_disk(shelf, device)), None)


def _encoder(settings: Settings) -> Finding:
    if settings.reader != "encoder":
        return Finding(Verdict.OK, "It is not used: the setting `reader` is naive-bayes.")
    shelf, merged = EncoderShelf(settings.models), installation.merged_on_disk(settings)
    pretrained = shelf.root / ENCODER.name
    if merged is None:
        if not shelf.names():
            raise NotFound(f"There is no text encoder in {shelf.root}.")
        require_published_files(pretrained)
        advice = f"The next start does that, as does `kesheng models pull {ENCODER.name}`."
        return Finding(Verdict.WARNING, f"{pretrained} awaits this version's adapter.", advice)
    installation.self_check(merged)
    if not shelf.names():
        found = f"It passes its self-check, but {pretrained} is gone, which an upgrade needs."
        return Finding(Verdict.WARNING, found, installation.WAYS_OUT)
    return Finding(Verdict.OK, f"{pretrained} passes its self-check.")


def _microphone(_settings: Settings) -> Finding:
    has_sound, until_s = False, time.monotonic() + LISTEN_S
    try:
        with closing(Microphone(None, say=lambda _: None)) as microphone:
            while not has_sound and time.monotonic() < until_s:
                has_sound = bool(microphone.read().any())
    except KeshengError as error:
        return Finding(Verdict.WARNING, str(error), _ONLY_FOR_RECORD)
    if has_sound:
        return Finding(Verdict.OK, f"{microphone.device.name} gives sound.")
    unmute = "Unmute it, or choose another: `kesheng record --list-devices`."
    return Finding(Verdict.WARNING, f"{microphone.device.name} gives only silence.", unmute)


def _certificate(settings: Settings) -> Finding:
    path = settings.tls_certificate
    if path is None and settings.proxy:
        return Finding(Verdict.OK, "The proxy holds it, so it is not checked here.")
    if path is None:
        found = "There is none of the school's, so browsers will warn students."
        return Finding(Verdict.WARNING, found, "Set tls_certificate and tls_key, or use a proxy.")
    pem = path.read_bytes()
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, settings.tls_key, password="")
    certificate = x509.load_pem_x509_certificates(pem)[0]
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    validity = f"{path} is valid from {start:%Y-%m-%d} until {end:%Y-%m-%d}."
    host = urlsplit(settings.public_url or "").hostname
    if not start <= utc_now() < end:
        return Finding(Verdict.FAILED, validity, "Renew it, or set this machine's clock.")
    if host and not _is_for(certificate, host):
        advice = "Get one for that name, or correct public_url."
        return Finding(Verdict.FAILED, f"{path} is not for {host}.", advice)
    if end - utc_now() < RENEW_WITHIN:
        return Finding(Verdict.WARNING, validity, "Renew it, and restart the server.")
    return Finding(Verdict.OK, validity)


def _is_for(certificate: x509.Certificate, host: str) -> bool:
    names = {
        str(name.value).lower()
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
    }
    host = host.encode("idna").decode()
    return host in names or f"*.{host.partition('.')[2]}" in names


def _disk(settings: Settings) -> Finding:
    folder = next(each for each in (settings.home, *settings.home.parents) if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        advice = "Run as the folder's owner, or set KESHENG_HOME."
        return Finding(Verdict.FAILED, f"{folder} cannot be written to.", advice)
    free_bytes = shutil.disk_usage(folder).free
    found = f"{free_bytes / 2**30:.1f} GB are free for {settings.home}."
    if free_bytes < SPARE_DISK_BYTES:
        return Finding(Verdict.FAILED, found, "Free some space, or comments will be refused.")
    if settings.database_url:
        return Finding(Verdict.OK, f"{found} PostgreSQL's own disk cannot be seen from here.")
    if free_bytes < SPARE_DISK_BYTES + MAX_LECTURE_BYTES:
        return Finding(Verdict.WARNING, found, "Free some space, or long lectures will be refused.")
    return Finding(Verdict.OK, found)


def _database(settings: Settings) -> Finding:
    with database_as_it_is(settings) as database:
        revision, name = None, database.name
        if database.may_exist():
            with database.reading() as session:
                revision = revision_of(session.connection())
        if revision is None:
            advice = "`kesheng serve` sets it up. If there should be data, check the settings."
            return Finding(Verdict.WARNING, f"{name} holds nothing yet.", advice)
        if damage := database.damage():
            return Finding(Verdict.FAILED, f"{name} is damaged: {damage}", _RESTORE)
    if revision not in known_revisions():
        return Finding(Verdict.FAILED, f"{name} was written by a newer Kesheng.", "Upgrade.")
    if revision != known_revisions()[0]:
        advice = "Run `kesheng backup` now. The next start converts it."
        return Finding(Verdict.WARNING, f"{name} is from an older Kesheng.", advice)
    return Finding(Verdict.OK, f"{name} answers, and is up to date.")


def _in_the_database(check: Callable[[Session], Finding]) -> Check:
    def run(settings: Settings) -> Finding:
        with database_as_it_is(settings) as database:
            if database.may_exist():
                with database.reading() as session:
                    if revision_of(session.connection()) == known_revisions()[0]:
                        return check(session)
        return Finding(Verdict.WARNING, "It is kept in the database.", "See to the database first.")

    return Check(run, "It is kept in the database, so see to that first.")


def _queue(session: Session) -> Finding:
    backlog = read_backlog(session)
    found = f"Workers: {backlog.workers}. Jobs waiting: {sum(backlog.jobs.values()):,}."
    if not backlog.workers:
        verdict = Verdict.FAILED if any(backlog.jobs.values()) else Verdict.WARNING
        return Finding(verdict, found, "Start `kesheng serve` or `kesheng worker`.")
    if backlog.catch_up_s > LONG_WAIT_S:
        found += f" Comments will take {backlog.catch_up_s / 60:.0f} minutes."
        return Finding(Verdict.WARNING, found, "Add workers, or use a faster model.")
    if backlog.longest_wait_s > LONG_WAIT_S:
        found += f" A comment has waited for {backlog.longest_wait_s / 60:.0f} minutes."
        return Finding(Verdict.WARNING, found, "See the workers' log.")
    return Finding(Verdict.OK, found)


def _school(session: Session) -> Finding:
    school = school_values.load(session, School)
    if school.name and school.contact:
        return Finding(Verdict.OK, f"Students' consent names {school.name}, at {school.contact}.")
    found = "Students' consent lacks the school's name or its contact."
    return Finding(Verdict.WARNING, found, "Set them on the administrator's page School.")


def _sign_in(settings: Settings) -> Finding:
    require_whole_setup(settings)
    if not settings.has_school_sign_in:
        return Finding(Verdict.OK, "The school's is not set up, so staff have passwords.")
    ask(settings, lambda provider: provider.check())
    found = f"{settings.sign_in_url} answers. It must allow {callback_url(settings)}."
    way_in = _in_the_database(_local_administrator).run(settings)
    return way_in._replace(found=f"{found} {way_in.found}")


def _local_administrator(session: Session) -> Finding:
    if names := [user.username for user in local_administrators(session)]:
        return Finding(Verdict.OK, f"If it is down, a password lets in {', '.join(names)}.")
    advice = "Run `kesheng user add NAME --role administrator`, and open the link."
    return Finding(Verdict.WARNING, "No administrator has a password for when it is down.", advice)


def _handlers(session: Session) -> Finding:
    if has_named_handlers(session):
        return Finding(Verdict.OK, "Cases go to the named handlers.")
    found = "No case handler is named, so cases go to the administrators."
    return Finding(Verdict.WARNING, found, "Name one on the administrator's page Users.")


def _alerts(session: Session) -> Finding:
    if not (channels := all_channels(session)):
        found = "No address is set, so a report waits for someone to sign in."
        return Finding(Verdict.WARNING, found, "Add one on the administrator's page School.")
    found = " ".join(f"{each.name}: {_last_result(each)}" for each in channels)
    if any(each.failure or not each.last_day for each in channels):
        return Finding(Verdict.WARNING, found, "Send a test from the administrator's page School.")
    return Finding(Verdict.OK, found)


def _last_result(channel: Channel) -> str:
    if channel.failure:
        return f"failed on {channel.last_day} ({channel.failure})."
    return f"sent on {channel.last_day}." if channel.last_day else "not tried yet."


_GET_A_MODEL = "Run `kesheng models pull`, or with no network, `kesheng models import`."
_GET_A_FASTER_MODEL = (
    "For classes, use a GPU, or unset KESHENG_MODEL and run `kesheng models pull`."
)
_ONLY_FOR_RECORD = "Only `kesheng record` needs one. Students' phones have their own."
_RESTORE = "Stop the service, move the database away, and run `kesheng restore`."
CHECKS = {
    "model": Check(_model, _GET_A_MODEL),
    "encoder": Check(_encoder, f"{installation.WAYS_OUT} {installation.WITHOUT_ENCODER}"),
    "microphone": Check(_microphone, _ONLY_FOR_RECORD),
    "certificate": Check(
        _certificate,
        "tls_certificate and tls_key must be a PEM certificate and its unencrypted key.",
    ),
    "disk": Check(_disk, "Check KESHENG_HOME."),
    "database": Check(_database, "Check that it runs, and KESHENG_DATABASE_URL or KESHENG_HOME."),
    "queue": _in_the_database(_queue),
    "school": _in_the_database(_school),
    "sign-in": Check(
        _sign_in,
        "Check sign_in, sign_in_url and the oidc_ settings. For a private CA, set sign_in_ca.",
    ),
    "handlers": _in_the_database(_handlers),
    "alerts": _in_the_database(_alerts),
}
