"""UDPipe 1 with its defaults, through the package `ufal.udpipe`."""

from pathlib import Path

from experiments.sequences.clock import timed
from experiments.sequences.corpora import Corpus, bare, plain_text, read_text, ud_scores

METHOD = "morphodita_parsito"


def run(corpus: Corpus, folder: Path) -> dict[str, float]:
    """It chooses its iterations on the dev file. Its tokeniser's training is timed apart."""
    from ufal import udpipe

    folder.mkdir(parents=True, exist_ok=True)
    train, dev, gold = _read(corpus.train), _read(corpus.dev), read_text(corpus.test)
    default, none = udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
    figures, models = {}, {}
    for name, parts in {"train": (none, default, default), "cutter": (default, none, none)}.items():
        with timed(name) as times:
            trained = udpipe.Trainer.train(METHOD, train, dev, *parts, udpipe.ProcessingError())
        (path := folder / f"{corpus.name}-{name}.udpipe").write_bytes(trained)
        models[name] = udpipe.Model.load(str(path))
        figures |= times

    def through(model: str, source: str, step: str, text: str) -> str:
        return udpipe.Pipeline(models[model], source, step, step, "conllu").process(text)

    words = bare(gold)
    with timed("annotate") as times:
        annotated = through("train", "conllu", udpipe.Pipeline.DEFAULT, words)
    cut = through("cutter", "tokenize", udpipe.Pipeline.NONE, plain_text(gold))
    from_text = through("train", "conllu", udpipe.Pipeline.DEFAULT, cut)
    return figures | times | ud_scores(gold, annotated, from_text)


def _read(path: Path):
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(read_text(path))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences
