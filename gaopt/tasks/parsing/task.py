"""The task of giving each word of a sentence a head and a relation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from gaopt.datasets.units import Examples
from gaopt.runs.records import Details, Identity
from gaopt.space.candidate import Candidate, Team
from gaopt.tasks.parsing import scores
from gaopt.tasks.parsing.objective import ParsingObjective
from gaopt.tasks.parsing.space_builder import ParserSpaceBuilder
from gaopt.tasks.parsing.templates import LEXICON_TEMPLATES, TEMPLATES
from gaopt.tasks.sentences.annotation import TREES, Annotator
from gaopt.tasks.sentences.options import ParserOptions
from gaopt.tasks.sentences.roots import with_one_root
from gaopt.tasks.sentences.task import SentenceTask, templates_of, with_profile
from learners.structured.vote import ParserVote
from learners.structured.words import Words


class ParsingTask(SentenceTask):
    """Give each word of a sentence its head and the label of that arc."""

    options: ParserOptions
    annotation = TREES
    tallies = scores.TALLIES
    most_labels = 500
    has_directions = False  # Whether a search for a single parser tries both.

    @property
    def rewrites_labels(self) -> bool:
        return any(sentence["head"].count(0) > 1 for sentence in self.data)

    def _as_learned(self, sentence: Mapping[str, Any]) -> Mapping[str, Any]:
        return with_one_root(sentence)

    def own_templates(self) -> list[str]:
        return TEMPLATES.split()

    def lexicon_templates(self, column: str) -> list[str]:
        return LEXICON_TEMPLATES.format(column).split()

    def train_on_words(self, candidate: Candidate, words: Words) -> Annotator:
        """A run asks for the same parser several times: to score, to test and to store it."""
        entrant, params, _ = self.lineup.sort_genes(candidate)
        settings = Candidate((), self.lineup.defaults[entrant.name] | params)
        templates = tuple(templates_of(candidate, self.feature_names))
        key = entrant.name, settings, templates, self._fingerprint(words)
        return self.workshop.once("parser", key, partial(super().train_on_words, candidate, words))

    def _fingerprint(self, words: Words) -> bytes:
        return words.fingerprint([*self.readable, *self.annotation.gives])

    def _train_team(self, team: Team) -> Annotator:
        return with_profile(self._voting_parser(team.members, self._words), self._words)

    def _voting_parser(self, members: Sequence[Candidate], words: Words) -> Annotator:
        first, *others = self.workshop.map(partial(self.train_on_words, words=words), members)
        learners = [learner for one in (first, *others) for learner in one.learners]
        return replace(first, learner=ParserVote(learners)) if others else first

    def identity(self) -> Identity:
        """A search that breeds for a vote takes another path, whatever the vote's size."""
        return {**super().identity(), **({"ensemble": True} if self.options.votes else {})}

    @cached_property
    def space_builder(self) -> ParserSpaceBuilder:
        shared = self.lineup, self.wanted, self, self._n_joins
        return ParserSpaceBuilder(*shared, self.options.votes, self.has_directions)

    @cached_property
    def objective(self) -> ParsingObjective:
        return ParsingObjective(self, self._exam(), self._words, self.setup.seed)

    def details(self, data: Examples, predictions: Sequence[scores.Arcs]) -> Details:
        return {
            "per_class": scores.breakdown(data, predictions),
            "further_scores": scores.further_scores(data.items, predictions),
            "specimens": scores.specimens(data.items, predictions),
        }
