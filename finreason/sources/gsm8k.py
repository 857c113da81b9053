"""GSM8K (Cobbe et al., 2021) as a test set: the `<<formula=result>>` notes in its test answers."""

import logging
import re

from finreason.core.errors import InputError, UnavailableError
from finreason.core.settings import source_setting
from finreason.rules.arithmetic.problems import ArithmeticCase, make_case
from finreason.sources.download import fetch_files
from finreason.sources.records import read_json

logger = logging.getLogger(__name__)

NAME = "gsm8k"
PINNED_URL = (
    "https://raw.githubusercontent.com/openai/grade-school-math/master/grade_school_math/data"
)
CHECKSUMS = {"test.jsonl": "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14"}

_NOTE = re.compile(r"<<([^<>=]{1,200})=[^<>]*>>")
_ADVICE = "Set FINREASON_GSM8K to a folder or mirror that holds GSM8K's test.jsonl."


def load_gsm8k(*, may_download: bool = True) -> list[ArithmeticCase]:
    """With no source set and no download, there are no cases. A broken source is an error."""
    source = source_setting(NAME)
    if source is None and not may_download:
        logger.info("GSM8K is skipped, as this profile downloads nothing. %s", _ADVICE)
        return []
    try:
        (path,) = fetch_files(NAME, PINNED_URL, CHECKSUMS, source).values()
    except UnavailableError as error:
        if source:
            raise
        logger.warning("GSM8K is skipped: %s %s", error, _ADVICE)
        return []
    answers = [str(row.get("answer")) for row in read_json(path) if isinstance(row, dict)]
    formulas = [formula for answer in answers for formula in _NOTE.findall(answer)]
    if not formulas:
        raise InputError(f"{path} has no answers with <<formula=result>> notes. {_ADVICE}")
    cases = []
    for formula in formulas:
        try:
            cases.append(make_case(NAME, formula))
        except (SyntaxError, ValueError, TypeError, ZeroDivisionError) as error:
            raise InputError(
                f"{path} has a formula, {formula!r}, with no value. {_ADVICE}"
            ) from error
    return cases
