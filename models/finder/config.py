"""How much each profile spends on the finder, the reader of questions and the judge."""

from finreason.models.config import Config
from finreason.models.profiles import ProfileName


class FilingsRecipe(Config):
    questions_per_filing: int | None = None  # None: all
    tags_per_filing: int = 60
    tatqa_tables: int = 300
    epochs: int = 16
    folds: int = 3  # of companies, so that the judge meets a finder that has not seen them
    reader_share: float = 1.0  # of the marked questions
    judged_questions: int = 1_000  # and a third as many of dev, to calibrate on
    tuning_epochs: int = 4
    replayed_per_filing: int = 12  # of our own questions, beside a team's corrections


def filings_recipe(profile: ProfileName) -> FilingsRecipe:
    lean = {
        "smoke": FilingsRecipe(
            questions_per_filing=6,
            tags_per_filing=0,
            tatqa_tables=0,
            epochs=8,
            folds=2,
            reader_share=0.02,
            judged_questions=30,
            replayed_per_filing=2,
        ),
        "quick": FilingsRecipe(
            questions_per_filing=25,
            tags_per_filing=15,
            tatqa_tables=0,
            epochs=10,
            folds=2,
            reader_share=0.25,
            judged_questions=150,
        ),
    }
    return lean.get(profile, FilingsRecipe())
