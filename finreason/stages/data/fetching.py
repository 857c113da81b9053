"""Downloads companies' filings from EDGAR, stores their facts, and keeps up with new ones."""

import gzip
import json
import logging
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.core.files import atomic_path, write_text
from finreason.core.settings import home
from finreason.registry.filings import ReportFile, report_files
from finreason.registry.tickers import ticker_folder
from finreason.sources.edgar import CONTACT_SETTING, Edgar, EdgarSubmission, MissingDocumentError
from finreason.stages.data.facts import store_facts
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

MAX_YEARS = 25

_WATCH = ".watch.json"
_SET_ASIDE = ".unused"  # so that it is neither taken for a report nor downloaded again


class WantedFilings(NamedTuple):
    ticker: str
    years: int
    quarters: bool
    contact: str  # empty for that of the environment


def fetch_filings(run: Run, companies: Sequence[WantedFilings], watch: bool = False) -> list[str]:
    """Only what is not here yet is downloaded, so an interrupted run carries on.

    Returns why each ticker failed that did. One that is no longer listed stops no other.
    """
    folders = [ticker_folder(company.ticker) for company in companies]
    paths, failures = [], []
    for company, folder in zip(companies, folders, strict=True):
        company = company._replace(contact=company.contact or os.environ.get(CONTACT_SETTING, ""))
        with closing(Edgar(company.contact)) as edgar:
            try:
                _download(edgar, company, folder)
            except (InputError, MissingDocumentError) as error:
                failures.append(str(error))
                continue
        paths += report_files([folder])
        if watch:
            write_text(folder / _WATCH, json.dumps(company._asdict()))
    if not paths:
        raise InputError(" ".join(failures))
    store_facts(run, paths)
    return failures


def check_all_fetched(failures: Sequence[str]) -> None:
    if failures:
        raise InputError(f"{' '.join(failures)} The others were fetched.")


def watched_tickers() -> list[WantedFilings]:
    companies = []
    for path in sorted((home() / "filings").glob(f"*/{_WATCH}")):
        try:
            companies.append(WantedFilings(**json.loads(path.read_bytes())))
        except (ValueError, TypeError) as error:
            fix = f"finreason fetch {path.parent.name} --watch"
            raise InputError(f"{path} is damaged. Run: {fix}") from error
    return companies


def stop_watching(ticker: str) -> None:
    try:
        (ticker_folder(ticker) / _WATCH).unlink()
    except FileNotFoundError:
        raise InputError(f"{ticker} is not being watched.") from None


def _download(edgar: Edgar, company: WantedFilings, folder: Path) -> None:
    cik = edgar.company_number(folder.name)
    listed = edgar.submissions(cik, company.years)
    wanted = {folder / _name(folder.name, own): own for own in listed}
    wanted = {path: own for path, own in wanted.items() if own.is_annual or company.quarters}
    if not wanted:
        raise InputError(f"EDGAR lists no 10-K, 10-Q or 20-F of {folder.name}.")
    new = [path for path in wanted if not (path.exists() or _set_aside(path).exists())]
    missing = []
    for done, path in enumerate(new, 1):
        try:
            _keep(path, edgar.document(cik, wanted[path]), wanted[path])
        except MissingDocumentError as error:
            logger.warning("%s is left out: %s", path.name, error)
            missing.append(str(error))
        show_progress(f"Fetching {folder.name}", done, len(new))
    logger.info(
        "%s: %d filings, %d of them new.", folder.name, len(wanted), len(new) - len(missing)
    )
    if not any(folder.glob("*.gz")):
        raise InputError(" ".join([f"No report of {folder.name} can be read.", *missing[:1]]))


def _keep(path: Path, content: bytes, submission: EdgarSubmission) -> None:
    """It takes its name only once it is known to be of use: a bad file must not block the rest."""
    waiting = path.with_name(f".{path.name}")
    with atomic_path(waiting) as temporary:
        temporary.write_bytes(gzip.compress(content, 6, mtime=0))
    try:
        facts = ReportFile(waiting).filing().facts
        is_empty = submission.is_amendment and not any(fact.statement for fact in facts)
        fault = "It amends no statement." if is_empty else ""
    except InputError as error:
        fault = str(error).removeprefix(f"{waiting}: ")
    if fault:
        logger.info("%s is set aside. %s", path.name, fault)
    waiting.replace(_set_aside(path) if fault else path)


def _name(ticker: str, submission: EdgarSubmission) -> str:
    form = submission.form.replace("/", "")
    filed = f"-filed-{submission.filed}" * submission.is_amendment
    return f"{ticker}-{submission.period_end}-{form}{filed}{Path(submission.document).suffix}.gz"


def _set_aside(path: Path) -> Path:
    return path.with_name(path.name + _SET_ASIDE)
