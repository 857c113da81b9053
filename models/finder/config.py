"""How much each profile spends on the finder, the reader of questions and the judge."""

from finreason.models.config import Config
from finreason.models.profiles import ProfileName
from finreason.models.rmmanr.config import MINILM


class FilingsRecipe(Config):
    questions_per_filing: int | None = None  # None: all
    tags_per_filing: int = 60
    tatqa_tables: int = 300
    epochs: int = 12
    folds: int = 2  # of companies, so that the judge meets a finder that has not seen them
    encoder: str = MINILM  # that the tagger starts from
    reader_epochs: int = 5  # 0: the shipped reader is kept
    judged_questions: int = 4_500  # and up to a third as many of dev, to calibrate on
    tuning_epochs: int = 4
    replayed_per_filing: int = 12  # of our own questions, beside a team's corrections


def filings_recipe(profile: ProfileName) -> FilingsRecipe:
    lean = {
        "smoke": FilingsRecipe(
            questions_per_filing=6,
            tags_per_filing=0,
            tatqa_tables=0,
            epochs=8,
            reader_epochs=0,
            judged_questions=30,
            replayed_per_filing=2,
        ),
        "quick": FilingsRecipe(
            questions_per_filing=25,
            tags_per_filing=15,
            tatqa_tables=0,
            epochs=10,
            reader_epochs=0,
            judged_questions=150,
        ),
    }
    return lean.get(profile, FilingsRecipe())
