import entmax
import pytest
import torch
from tiny import TEXTS, make_model

from sentitrace import Analyzer
from sentitrace.modeling.sparsemax import sparsemax


def slow_tracenet(model, tokens):
    """Equations 1 to 4 for one text's own token vectors, item by item."""
    config, tracer = model.config, model.tracer
    layers, roots = config.num_trace_layers, tracer.scale_roots
    matrices = [[layer.weight @ token + layer.bias for token in tokens] for layer in tracer.projections]
    weights = torch.full((len(tokens),), 1 / len(tokens))
    states, all_weights = [], []
    for k in range(1, layers + 1):
        layer = tracer.attentions[k - 1]

        def additive(query, item, layer=layer):
            return layer.score.weight[0] @ torch.tanh(
                layer.query.weight @ query + layer.item.weight @ item + layer.item.bias
            )

        query = sum(weight * item for weight, item in zip(weights, matrices[k - 1], strict=True))
        attention = torch.stack([additive(query, item) for item in matrices[k - 1]]).softmax(0)
        state = sum(share * item for share, item in zip(attention, matrices[k - 1], strict=True))
        dense = [item @ state if config.locator_score == "dot" else additive(state, item) for item in matrices[k]]
        scale = torch.sigmoid(roots[layers - 1] ** 2 - sum(roots[j - 1] ** 2 for j in range(k, layers)))
        weights = entmax.sparsemax(scale * torch.stack(dense), dim=0)
        states.append(state)
        all_weights.append(weights)
    state = sum(states) / layers if config.aggregation == "mean" else states[config.aggregation_layer]
    return model.classifier.weight @ state + model.classifier.bias, torch.stack(all_weights)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_trace_layers": 1},
        {"num_trace_layers": 5, "locator_score": "additive"},
        {"aggregation": "single", "aggregation_layer": 1},
    ],
    ids=str,
)
@torch.no_grad()
def test_the_model_equals_the_equations(encoder, processor, settings):
    model = make_model("tracenet", encoder(), **settings)
    output = model(**processor(TEXTS, return_tensors="pt"))
    for row, text in enumerate(TEXTS):
        tokens = model.encoder(**processor.tokenizer(text, return_tensors="pt")).last_hidden_state[0, 1:-1]
        logits, weights = slow_tracenet(model, tokens)
        padded = torch.zeros_like(output.item_weights[row])
        padded[:, 1 : 1 + len(tokens)] = weights
        torch.testing.assert_close(output.logits[row], logits, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(output.item_weights[row], padded, atol=1e-4, rtol=1e-4)


def test_scales_start_as_in_the_authors_code_and_never_fall(encoder):
    tracer = make_model("tracenet", encoder(), num_trace_layers=6).tracer
    assert (tracer.scales().diff() >= 0).all()
    assert tracer.scales()[-1] >= 0.5
    fresh = type(make_model("tracenet", encoder())).from_encoder(encoder())
    assert fresh.tracer.scales().tolist() == pytest.approx([0.27, 0.5, 0.73], abs=0.01)


def test_masking_hides_key_items_in_training_only(encoder):
    tracer = make_model("tracenet", encoder(), masking_probability=0.5).tracer
    items, weights = torch.ones(8000, 3, 2), torch.tensor([0.8, 0.2, 0.0]).expand(8000, 3)
    assert tracer.hide_key_items(items, weights).all()
    masked = tracer.train().hide_key_items(items, weights)
    assert set(masked.unique().tolist()) == {0, 1}
    assert (masked[..., 0] == 0).float().mean(0).tolist() == pytest.approx([0.4, 0.1, 0], abs=0.02)


@torch.no_grad()
def test_the_forward_pass_masks_in_training_only(encoder, processor):
    inputs = processor(["dull"], return_tensors="pt")
    masking, unmasked = (
        make_model("tracenet", encoder(), masking_probability=probability, head_dropout=0.0)
        for probability in (1.0, 0.0)
    )
    expected = unmasked(**inputs).logits
    torch.testing.assert_close(masking(**inputs).logits, expected)
    for model in (masking, unmasked):
        model.train().encoder.eval()
    torch.testing.assert_close(unmasked(**inputs).logits, expected)
    # A lone token has all the weight, so every layer hides it, and the classifier is left with its bias.
    torch.testing.assert_close(masking(**inputs).logits[0], masking.classifier.bias)
    assert not torch.allclose(expected[0], masking.classifier.bias)


def test_every_layer_but_the_last_projection_learns(encoder, processor):
    model = make_model("tracenet", encoder()).train()
    model(**processor(TEXTS, return_tensors="pt"), labels=torch.arange(5)).loss.backward()
    idle = {name for name, parameter in model.named_parameters() if parameter.grad is None or not parameter.grad.any()}
    assert {name for name in idle if not name.endswith(".bias")} == {"tracer.projections.3.weight"}


@pytest.mark.parametrize("spread", [0.01, 1, 1e4])
def test_sparsemax_equals_entmax_and_ignores_padding(spread):
    torch.manual_seed(0)
    scores, mask = spread * torch.randn(50, 9), (torch.arange(9) < 6).expand(50, 9)
    weights = sparsemax(scores, mask)
    torch.testing.assert_close(weights[:, :6], entmax.sparsemax(scores[:, :6], dim=-1))
    assert not weights[:, 6:].any()


def test_sparsemax_has_the_right_gradient():
    torch.manual_seed(0)
    scores = torch.randn(6, 5, dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: sparsemax(x, (torch.arange(5) != 2).expand(6, 5)), scores)


def test_weights_come_with_a_warning_until_the_effects_are_fitted(encoder, processor):
    model = make_model("tracenet", encoder())
    for exact in (False, True):
        assert Analyzer(model, processor)("good soup", exact=exact).warning_codes == ["untrained_weights"]
    model._new_effect_head(8).record_fit(model)
    assert Analyzer(model, processor)("good soup").warning_codes == []
