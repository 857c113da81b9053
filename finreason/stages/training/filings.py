"""Trains the models behind `ask`, in one checkpoint: the reader, the finder and the judge."""

import logging
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from filelock import FileLock

from finreason.ask.finding.finder import FigureFinder
from finreason.ask.finding.lessons import question_lessons, right_facts, tag_lessons, wanted_by
from finreason.ask.finding.teaching import entries_for
from finreason.ask.judging.training import train_judge
from finreason.ask.reading.training import (
    QUESTIONS,
    TRAINED_ON,
    marked_questions,
    names_in,
    train_reader,
)
from finreason.ask.reading.words import plain_text
from finreason.core.context import is_forced, show_progress
from finreason.core.errors import InputError, UnavailableError
from finreason.core.files import file_hash, versioned
from finreason.core.report_example import (
    OUR_QUESTIONS,
    SAMPLE_FILINGS,
    ReportDataset,
    ReportExample,
)
from finreason.core.settings import models_folder, training_folder
from finreason.documents import reading
from finreason.models.checkpoint import (
    MANIFEST,
    Manifest,
    open_checkpoint,
    saved_at,
    saving_checkpoint,
)
from finreason.models.families import SHIPPED, family_of
from finreason.models.finder.config import FilingsRecipe, filings_recipe
from finreason.models.finder.lines import Lines
from finreason.models.finder.matching import Vocabulary
from finreason.models.finder.model import FinderModel
from finreason.models.finder.training import FinderLesson, fit_finder, tune_finder
from finreason.models.finder.vectors import WordVectors
from finreason.models.profiles import ProfileName
from finreason.registry.datasets import dataset_names, load_report_dataset
from finreason.registry.models import find_model
from finreason.registry.starting import champion_before
from finreason.registry.trained_pages import report_key
from finreason.sources.tatqa import tatqa_examples
from finreason.stages.data.filing_questions import by_report
from finreason.stages.training.questions import record_model
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

SYSTEM = "finder"

_WAITS = {"figure": 6, "span": 4, "arithmetic": 2}  # of kinds of question, for the judge's time


def train_filings(
    run: Run, dataset: ReportDataset, profile: ProfileName, seed: int = 0, start_from: str = ""
) -> str:
    """The model's id. A team's questions fine-tune the champion, and ours train from nothing."""
    job = FilingsJob(dataset, profile, seed, _base(dataset.name, start_from))
    manifest = job.run()
    record_model(run, manifest)
    run.describe(config=manifest.config, seed=seed, device="cpu")
    run.describe(model_id=manifest.model_id, model_hash=manifest.model_hash)
    run.describe(
        dataset=dataset.name, data_hash=dataset.content_hash, data_is_official=dataset.is_official
    )
    return manifest.model_id


def _base(dataset: str, start_from: str) -> Path | None:
    if start_from == "scratch" or (not start_from and dataset in (OUR_QUESTIONS, SAMPLE_FILINGS)):
        return None
    champion = champion_before(dataset, "filings")
    return find_model(start_from or (champion.model_id if champion else None), "filings")


@dataclass(frozen=True)
class FilingsJob:
    dataset: ReportDataset
    profile: ProfileName
    seed: int
    base: Path | None  # the checkpoint that is fine-tuned

    @cached_property
    def recipe(self) -> FilingsRecipe:
        return filings_recipe(self.profile)

    @cached_property
    def _taught(self) -> list[ReportExample]:
        examples = self.dataset.splits[self.dataset.taught_split]
        if not examples:
            raise InputError(f"{self.dataset.name} has only test questions. Mark some as train.")
        is_ours = self.dataset.name == OUR_QUESTIONS
        return self._some_of_each(examples, self.recipe.questions_per_filing if is_ours else None)

    @cached_property
    def _mixed_in(self) -> list[ReportExample]:
        """Some of our questions, so that fine-tuning forgets less; or TAT-QA's, beside ours."""
        if self.base and OUR_QUESTIONS in set(dataset_names()) - {self.dataset.name}:
            ours = load_report_dataset(OUR_QUESTIONS).splits["train"]
            return self._some_of_each(ours, self.recipe.replayed_per_filing)
        if not self.base and self.dataset.name == OUR_QUESTIONS and self.recipe.tatqa_tables:
            try:
                return tatqa_examples(self.recipe.tatqa_tables)
            except UnavailableError as error:
                logger.warning("%s Training without it. FINREASON_TATQA names a folder.", error)
        return []

    def _some_of_each(
        self, examples: Sequence[ReportExample], most: int | None
    ) -> list[ReportExample]:
        seen, kept = Counter[str](), set()
        for own in Random(self.seed).sample(examples, len(examples)):
            seen[own.page_id] += 1
            kept |= {own.id} if most is None or seen[own.page_id] <= most else set()
        return [own for own in examples if own.id in kept]

    @cached_property
    def manifest(self) -> Manifest:
        """Its id is a hash of all that the model depends on, so that none is trained twice."""
        base, recipe = self.base and open_checkpoint(self.base), dict(self.recipe)
        marked = [file_hash(path) for path in sorted(QUESTIONS.glob("*.txt"))]
        data = self.dataset.name, self.dataset.content_hash, [own.id for own in self._mixed_in]
        inputs = data, marked, reading.VERSION, recipe, self.seed, base and base.model_hash
        return Manifest(
            model_id=f"{SYSTEM}-{self.profile}-{versioned(family_of(SYSTEM).version, inputs)[:10]}",
            system=SYSTEM,
            profile=self.profile,
            dataset=self.dataset.name,
            data_hash=self.dataset.content_hash,
            seed=self.seed,
            config=recipe,
            base_model=base.model_id if base else None,
            trained_pages=sorted(
                {*map(report_key, self._taught), *(base.trained_pages if base else ())}
            ),
        )

    def run(self) -> Manifest:
        manifest, folder = self.manifest, models_folder() / self.manifest.model_id
        training_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(training_folder() / f"{manifest.model_id}.lock"):
            if saved_at(folder) and not is_forced():
                logger.info("Reusing %s: its data and recipe are unchanged.", manifest.model_id)
                return open_checkpoint(folder)
            started = time.monotonic()
            with saving_checkpoint(folder, manifest) as staging:
                metrics = self._tune(self.base, staging) if self.base else self._train(staging)
                manifest.metrics = metrics | {"training_seconds": time.monotonic() - started}
        return manifest

    def _train(self, folder: Path) -> dict[str, float]:
        recipe, vectors = self.recipe, WordVectors.load(SHIPPED["filings"])
        train_reader(folder, recipe.encoder, recipe.reader_epochs, self.seed)
        examples, lessons, companies = [*self._taught, *self._mixed_in], list[FinderLesson](), {}
        for filing, company, asked in by_report(examples):
            vocabulary = Vocabulary(Lines([("", filing)]), vectors)
            lessons += question_lessons(
                asked, filing, vocabulary, company, partial(names_in, folder)
            )
            lessons += tag_lessons(filing, vectors, company, recipe.tags_per_filing)
            companies[asked[0].page_id] = company
        if len({own.company for own in lessons}) < recipe.folds:
            raise InputError(
                f"To train from nothing, {self.dataset.name} needs questions that ask for one "
                f"printed figure, on {recipe.folds} companies or more. Leave out --start-from."
            )
        taught = sorted({own.company for own in lessons})
        fold_of = {company: place % recipe.folds for place, company in enumerate(taught)}
        fit_finder(lessons, vectors, recipe.epochs, self.seed).save(folder)
        with TemporaryDirectory() as temporary:
            folds = [Path(temporary, str(fold)) for fold in range(recipe.folds)]
            for fold, path in enumerate(folds):
                show_progress("Training the finder", fold + 1, recipe.folds + 1)
                rest = [own for own in lessons if fold_of[own.company] != fold]
                path.mkdir()
                fit_finder(rest, vectors, recipe.epochs, self.seed).save(path)
            metrics = {"finder_lessons": float(len(lessons))}
            del lessons, rest

            def finder_of(example: ReportExample) -> Path:
                fold = fold_of.get(companies.get(example.page_id, ""))
                return folder if fold is None else folds[fold]

            dev = self.dataset.splits["dev"] if self.dataset.taught_split == "train" else ()
            most = recipe.judged_questions
            judged = self._judged(examples, most), self._judged(dev, most // 3)
            return metrics | train_judge(folder, *judged, finder_of, None)

    def _judged(self, examples: Sequence[ReportExample], most: int) -> list[ReportExample]:
        """An analyst's mix goes first, since most questions ask for one figure or are TAT-QA's.

        The reader is too sure of those that it was trained on.
        """
        marked = {own.text for own in marked_questions(*TRAINED_ON)}
        unseen = [own for own in examples if plain_text(own.question.text) not in marked]
        shuffled = Random(self.seed).sample(unseen, len(unseen))
        waits = (_WAITS.get(own.kind or "", 0) for own in shuffled)
        order = sorted((place * wait, place) for place, wait in enumerate(waits))
        kept = {shuffled[place].id for _, place in order[:most]}
        return [own for own in examples if own.id in kept]

    def _tune(self, base: Path, folder: Path) -> dict[str, float]:
        shutil.copytree(base, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST))
        model, names = FinderModel.load(base), partial(names_in, base)
        corrected, lessons, entries = (
            set(map(id, self._taught)),
            list[FinderLesson](),
            list(model.glossary),
        )
        for filing, company, asked in by_report([*self._taught, *self._mixed_in]):
            finder = FigureFinder([("", filing)], model)
            for example in asked:
                right = right_facts(example, filing) if id(example) in corrected else []
                # The whole question's words: the reader may have left the team's own out of a name.
                wordings = wanted_by(example, filing, right, lambda *_: ()) if right else []
                learned = [own for each in wordings for own in entries_for(each, right, finder)]
                entries += learned
                if not learned:  # the network need not stretch to what the glossary explains
                    lessons += question_lessons(
                        [example], filing, finder.vocabulary, company, names
                    )
        if lessons:
            model = tune_finder(model, lessons, self.recipe.tuning_epochs, self.seed)
        glossary = tuple(dict.fromkeys(entries))
        replace(model, glossary=glossary).save(folder)
        metrics = {"finder_lessons": float(len(lessons)), "glossary_entries": len(glossary)}
        return metrics | train_judge(folder, self._taught, (), lambda _: folder, base)
