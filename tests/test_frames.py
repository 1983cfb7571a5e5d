"""Results in pandas and in datasets."""

import datasets
import pandas
import pytest
from nearly import nearly
from tiny import TEXTS

import sentitrace
from sentitrace import Explanation, InputError
from sentitrace.inference.explainer import Explainer
from sentitrace.tables import chunks

# datasets takes a column's type from the first batch that it writes. These go two to a batch.
COLUMNS = {
    "blank first": ["", "good", "bad", "The soup was dull."],
    "blank later": ["good", "bad", None, "The soup was dull."],
    "first batch blank": [None, " ", "good", "The soup was dull."],
    "last batch blank": ["good", "The soup was dull.", "", None],
}


@pytest.fixture
def analyzer(checkpoint):
    return sentitrace.load(checkpoint, device="cpu")


@pytest.fixture(params=COLUMNS)
def reviews(request):
    return datasets.Dataset.from_dict({"id": [1, 2, 3, 4], "text": COLUMNS[request.param]})


def test_the_table_keeps_the_index_of_a_series(analyzer):
    texts = pandas.Series(["good", None, "half \ud83d a face"], index=["c", "a", "a"], dtype=object)
    table = analyzer.table(texts)
    assert list(table.index) == ["c", "a", "a"]
    assert list(table["label"].isna()) == [False, True, False]
    assert table["confidence"].iloc[0] == pytest.approx(analyzer("good").confidence, abs=1e-6)


@pytest.mark.parametrize("texts", [[], [None], "good"])
def test_the_dtypes_of_the_table_do_not_depend_on_the_texts(analyzer, texts):
    dtypes = analyzer.table(texts).dtypes
    assert dtypes.equals(analyzer.table(TEXTS).dtypes)
    assert set(map(str, dtypes)) == {"str", "float64"}


def test_the_table_is_made_a_chunk_at_a_time(checkpoints, monkeypatch):
    analyzer = sentitrace.load(checkpoints["sentibert"], device="cpu")
    whole = analyzer.table(TEXTS, ["film"], exact=True)
    sizes = []
    explain = Explainer.__call__

    def noting_sizes(self, texts, *arguments, **options):
        sizes.append(len(texts))
        return explain(self, texts, *arguments, **options)

    monkeypatch.setattr(Explainer, "__call__", noting_sizes)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    pandas.testing.assert_frame_equal(analyzer.table(iter(TEXTS), iter(["film"]), exact=True), whole, atol=1e-5)
    assert sizes == [2, 2, 1]
    assert whole["aspect_film"].notna().iloc[-1]
    assert whole["key_words"].notna().any()


def test_a_whole_table_is_refused_in_the_place_of_a_column(analyzer):
    with pytest.raises(InputError, match="Pass one column"):
        analyzer.table(pandas.DataFrame({"text": TEXTS}))


def test_the_features_are_the_fields_of_a_result(analyzer):
    assert list(analyzer.features) == list(analyzer("good").to_dict())


@pytest.mark.parametrize("batched", [False, True])
def test_results_map_over_a_dataset_wherever_a_blank_stands(analyzer, reviews, batched):
    terms = ["soup"] if analyzer.model.config.has_trees else []

    def explain_row(row):
        return analyzer(row["text"], terms).to_dict()

    def explain_batch(batch):
        results = [result.to_dict() for result in analyzer(batch["text"], terms)]
        return pandas.DataFrame(results, dtype=object).to_dict("list")

    scored = reviews.map(
        explain_batch if batched else explain_row,
        features=datasets.Features(reviews.features | analyzer.features),
        batched=batched,
        batch_size=2,
        writer_batch_size=2,
    )
    restored = [Explanation.from_dict(row).to_dict() for row in scored]
    assert restored == nearly([explain_row(row) for row in reviews])
    assert list(scored["id"]) == [1, 2, 3, 4]


def test_the_table_maps_over_a_dataset_wherever_a_blank_stands(analyzer, reviews):
    scored = reviews.map(lambda batch: analyzer.table(batch["text"]), batched=True, batch_size=2, writer_batch_size=2)
    assert list(scored["label"]) == [result.label for result in analyzer(reviews["text"])]
